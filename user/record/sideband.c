// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>

#include "record/sideband.h"
#include "system/sysfs.h"

#define PAGE_BYTES	4096UL
#define DATA_BYTES	(64 * PAGE_BYTES)

struct ring {
	int fd;
	struct perf_event_mmap_page *page;	/* the data follows it */
};

/* The records that were asked for. Each ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		int pid, tid;
		u64 start, length, offset;
		char path[PATH_MAX + 2 * sizeof(u64)];
	} mmap;
	struct {
		struct perf_event_header header;
		int pid, tid;
	} comm;
	struct {
		struct perf_event_header header;
		int pid, parent, tid;
	} task;
	struct {
		struct perf_event_header header;
		u64 id, count;
	} lost;
};

static int open_ring(struct sideband *sideband, int cpu)
{
	static const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.mmap = 1, .comm = 1, .comm_exec = 1, .task = 1,
		.sample_id_all = 1, .sample_type = PERF_SAMPLE_TIME,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
		.watermark = 1, .wakeup_watermark = DATA_BYTES / 4,
	};
	struct epoll_event readable = { .events = EPOLLIN };
	int fd = perf_open(&attr, -1, cpu);
	void *page;

	if (fd < 0)
		return fd == -ENODEV ? 0 : fd;	/* that CPU has just gone offline */

	page = mmap(NULL, PAGE_BYTES + DATA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		int err = -errno;

		close(fd);
		return err;
	}
	*array_push(sideband->rings, sideband->ring_count) = (struct ring){ fd, page };
	return epoll_ctl(sideband->epoll, EPOLL_CTL_ADD, fd, &readable) ? -errno : 0;
}

static int open_rings(struct sideband *sideband)
{
	struct cpulist online;

	if (!cpulist_read(&online, CPULIST_ONLINE))
		return -ENOENT;
	cpulist_for_each(cpu, &online) {
		int err = open_ring(sideband, cpu);

		if (err)
			return err;
	}
	return 0;
}

static void close_rings(struct sideband *sideband)
{
	for (size_t i = 0; i < sideband->ring_count; i++) {
		munmap(sideband->rings[i].page, PAGE_BYTES + DATA_BYTES);
		close(sideband->rings[i].fd);
	}
	free(sideband->rings);
	sideband->rings = NULL;
	sideband->ring_count = 0;
}

int sideband_open(struct sideband *sideband)
{
	*sideband = (struct sideband){ .epoll = epoll_create1(EPOLL_CLOEXEC) };
	return sideband->epoll < 0 ? -errno : open_rings(sideband);
}

static void queue_record(struct sideband *sideband, const union record *record)
{
	struct change change = { .pid = record->task.pid };

	switch (record->header.type) {
	case PERF_RECORD_MMAP:
		change.kind = CHANGE_MMAP;
		change.start = record->mmap.start;
		change.length = record->mmap.length;
		change.offset = record->mmap.offset;
		change.path = xstrdup(record->mmap.path);
		break;
	case PERF_RECORD_COMM:
		if (!(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
			return;
		change.kind = CHANGE_EXEC;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (record->task.tid != record->task.pid)
			return;
		change.kind = record->header.type == PERF_RECORD_FORK ? CHANGE_FORK : CHANGE_EXIT;
		change.parent = record->task.parent;
		break;
	case PERF_RECORD_LOST:
		sideband->lost += record->lost.count;
		return;
	default:
		return;
	}
	memcpy(&change.time, (const char *)record + record->header.size - sizeof(u64), sizeof(u64));
	*array_push(sideband->changes, sideband->count) = change;
}

static void drain(struct sideband *sideband, struct perf_event_mmap_page *page)
{
	u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const char *data = (const char *)page + PAGE_BYTES;

	while (tail < head) {
		size_t start = tail % DATA_BYTES;
		size_t size = ((const struct perf_event_header *)(data + start))->size;
		size_t before_wrap = min(size, DATA_BYTES - start);
		union record record;

		tail += size;
		if (size > sizeof(record))
			continue;
		memcpy(mempcpy(&record, data + start, before_wrap), data, size - before_wrap);
		queue_record(sideband, &record);
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

static void drop_taken(struct sideband *sideband)
{
	struct change *changes = sideband->changes;

	if (!sideband->next)
		return;
	for (size_t i = 0; i < sideband->next; i++)
		free(changes[i].path);
	sideband->count -= sideband->next;
	memmove(changes, changes + sideband->next, sideband->count * sizeof(*changes));
	sideband->next = 0;
}

/* A coarse clock gives a process's changes one time. Their usual order settles that. */
static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_numbers(a->time, b->time) ?: compare_numbers(a->kind, b->kind);
}

void sideband_gather(struct sideband *sideband)
{
	size_t sorted;

	drop_taken(sideband);
	sorted = sideband->count;
	for (size_t i = 0; i < sideband->ring_count; i++)
		drain(sideband, sideband->rings[i].page);
	if (sideband->count > sorted)
		qsort(sideband->changes, sideband->count, sizeof(*sideband->changes),
		      compare_changes);
}

/*
 * The new events are opened before the old ones are closed. What happens in
 * between is then seen twice, which does no harm, rather than not at all.
 */
int sideband_reopen(struct sideband *sideband)
{
	struct sideband fresh = { .epoll = sideband->epoll };
	int err = open_rings(&fresh);

	sideband_gather(sideband);
	close_rings(sideband);
	sideband->rings = fresh.rings;
	sideband->ring_count = fresh.ring_count;
	return err;
}

void sideband_close(struct sideband *sideband)
{
	close_rings(sideband);
	sideband->next = sideband->count;
	drop_taken(sideband);
	free(sideband->changes);
	if (sideband->epoll >= 0)
		close(sideband->epoll);
}
