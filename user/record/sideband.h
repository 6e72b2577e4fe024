/* SPDX-License-Identifier: GPL-2.0 */
/* The mmaps, execs, forks and exits of the whole machine, from a dummy perf event on each CPU. */
#ifndef PMUDBG_RECORD_SIDEBAND_H
#define PMUDBG_RECORD_SIDEBAND_H

#include "core/util.h"

struct change {
	enum { CHANGE_FORK, CHANGE_EXEC, CHANGE_MMAP, CHANGE_EXIT } kind;
	u64 time;		/* on the clock of the samples */
	int pid, parent;
	u64 start, length, offset;
	char *path;
};

struct sideband {
	int epoll;		/* readable when a ring is filling up */
	struct ring *rings;
	size_t ring_count;
	u64 lost;
	/* In order of time. Those before @next have been taken. */
	struct change *changes;
	size_t count, next;
};

/* Both return 0 or a negative errno. Call sideband_close() whatever happened. */
int sideband_open(struct sideband *sideband);
/* A CPU that was offline has lost its event. */
int sideband_reopen(struct sideband *sideband);
void sideband_close(struct sideband *sideband);

/* Queues what has happened so far. */
void sideband_gather(struct sideband *sideband);

/* The oldest queued change, if it is no later than @time. It lasts until the next gathering. */
static inline const struct change *sideband_take(struct sideband *sideband, u64 time)
{
	if (sideband->next == sideband->count || sideband->changes[sideband->next].time > time)
		return NULL;
	return &sideband->changes[sideband->next++];
}

#endif /* PMUDBG_RECORD_SIDEBAND_H */
