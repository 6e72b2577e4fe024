// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <signal.h>

#include "lib/branch.h"
#include "record/tracker.h"

/* For each batch of samples. An address that is in no map must not cost a read every time. */
#define MAX_REREADS	16

static void check_sideband(int err)
{
	if (err)
		notice("cannot follow mmaps through perf_event_open (%s), so processes that exit soon may lack symbols; 'pmudbg probe' says why",
		       strerror(-err));
}

void tracker_open(struct tracker *tracker)
{
	*tracker = (struct tracker){};
	check_sideband(sideband_open(&tracker->sideband));
}

void tracker_cpus_changed(struct tracker *tracker)
{
	if (tracker->sideband.ring_count)
		check_sideband(sideband_reopen(&tracker->sideband));
}

void tracker_close(struct tracker *tracker)
{
	if (tracker->sideband.lost)
		notice("%llu mmap and fork events were lost, so some symbols may be missing or wrong",
		       tracker->sideband.lost);
	sideband_close(&tracker->sideband);
	containers_free(&tracker->containers);
	spaces_free(&tracker->spaces);
}

void tracker_add(struct tracker *tracker, int pid)
{
	spaces_read_proc(&tracker->spaces, pid);
}

/* At the start, since by its first sample's turn a process may be gone. */
void tracker_add_everyone(struct tracker *tracker)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	u64 pid;

	tracker->everyone = true;
	if (!proc)
		return;
	while ((entry = readdir(proc)))
		if (parse_u64(entry->d_name, &pid))
			tracker_add(tracker, (int)pid);
	closedir(proc);
}

/* The pid may be alive after all: used again, or only its first thread has exited. */
static void note_exit(struct tracker *tracker, int pid)
{
	int *oldest = &tracker->exited[tracker->exit_count++ % TRACKER_EXITED];

	if (*oldest && kill(*oldest, 0) && errno == ESRCH)
		spaces_forget(&tracker->spaces, *oldest);
	*oldest = pid;
}

static void apply(struct tracker *tracker, const struct change *change)
{
	struct spaces *spaces = &tracker->spaces;
	int known = change->kind == CHANGE_FORK ? change->parent : change->pid;

	/* Those outside this pid namespace are all 0. */
	if (change->pid <= 0 || !(tracker->everyone || spaces_has_process(spaces, known)))
		return;

	switch (change->kind) {
	case CHANGE_FORK:
		spaces_fork(spaces, change->pid, change->parent);
		break;
	case CHANGE_EXEC:
		spaces_exec(spaces, change->pid);
		break;
	case CHANGE_MMAP:
		spaces_mmap(spaces, change->pid, change->start, change->length, change->offset,
			    change->path);
		break;
	case CHANGE_EXIT:
		note_exit(tracker, change->pid);
		break;
	}
}

void tracker_advance(struct tracker *tracker, u64 time)
{
	const struct change *change;

	while ((change = sideband_take(&tracker->sideband, time)))
		apply(tracker, change);
}

void tracker_gather(struct tracker *tracker)
{
	const struct sideband *sideband = &tracker->sideband;

	sideband_gather(&tracker->sideband);
	if (sideband->count)
		tracker->gathered = sideband->changes[sideband->count - 1].time;
	tracker->rereads = 0;
}

static const struct mapping *find_mapping(struct tracker *tracker, int pid, u64 address)
{
	const struct mapping *mapping = spaces_mapping(&tracker->spaces, pid, address);

	/* The side band may be denied, or have lost the mmap. */
	if (mapping || !pid || !address || tracker->rereads >= MAX_REREADS)
		return mapping;
	tracker->rereads++;
	spaces_read_proc(&tracker->spaces, pid);
	return spaces_mapping(&tracker->spaces, pid, address);
}

struct place tracker_find(struct tracker *tracker, int pid, u64 address)
{
	const struct mapping *mapping;
	struct mapping actual;

	if (pmudbg_is_kernel_address(address))
		return spaces_find(&tracker->spaces, pid, address);

	mapping = find_mapping(tracker, pid, address);
	if (!mapping || !mapping->image)
		return (struct place){ NULL, address };

	actual = *mapping;
	actual.image = container_image(&tracker->containers, &tracker->spaces, pid, mapping->image);
	return actual.image->tried ? mapping_place(&actual, address) :
				     spaces_find(&tracker->spaces, pid, address);
}
