/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps each process's address space as it was at the time of the sample in hand. */
#ifndef PMUDBG_RECORD_TRACKER_H
#define PMUDBG_RECORD_TRACKER_H

#include "record/container.h"
#include "record/sideband.h"

/* So many processes are remembered after their exit, whose last samples come later. */
#define TRACKER_EXITED	256

struct tracker {
	struct spaces spaces;
	struct containers containers;
	struct sideband sideband;
	bool everyone;		/* or only those added, and their children */
	u64 gathered;		/* the time of the latest change that is queued */
	unsigned int rereads;	/* of /proc, since the last gathering */
	int exited[TRACKER_EXITED];
	size_t exit_count;
};

/* Says so if it can only rely on /proc. */
void tracker_open(struct tracker *tracker);
void tracker_close(struct tracker *tracker);

void tracker_add(struct tracker *tracker, int pid);
void tracker_add_everyone(struct tracker *tracker);

/* Call this after reading samples and before looking at them, so that no change is missing. */
void tracker_gather(struct tracker *tracker);
/* Moves on to @time. Samples come in order, so there is no way back. */
void tracker_advance(struct tracker *tracker, u64 time);
void tracker_cpus_changed(struct tracker *tracker);

struct place tracker_find(struct tracker *tracker, int pid, u64 address);

#endif /* PMUDBG_RECORD_TRACKER_H */
