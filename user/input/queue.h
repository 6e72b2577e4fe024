/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CPUs print at the same time, and no line ends a dump. So dumps wait here, in
 * the order in which they began, until their CPU begins another or the input pauses.
 */
#ifndef PMUDBG_INPUT_QUEUE_H
#define PMUDBG_INPUT_QUEUE_H

#include "input/infer.h"

/* Room for every CPU at once. When it is full, the oldest counts as finished. */
#define MAX_QUEUED	(PMUDBG_MAX_CPUS + 64)

struct queued {
	struct log_entry entry;
	bool open;
	u32 last_msr;		/* of its latest line */
	struct queued *next;
};

struct log_queue {
	struct input *input;
	struct queued *oldest, *newest;
	size_t count;
	struct queued *open[PMUDBG_MAX_CPUS];	/* by CPU */
};

/* Takes over what @entry points to. A dump stays open, and a message does not. */
struct queued *queue_add(struct log_queue *queue, const struct log_entry *entry);
/* No more lines belong to @dump. */
void queue_close(struct log_queue *queue, struct queued *dump);
/* Hands on what is closed and has nothing open before it. */
void queue_release(struct log_queue *queue);
/* The same, after closing each dump that has all its lines. */
void queue_settle(struct log_queue *queue);
void queue_flush(struct log_queue *queue);

#endif /* PMUDBG_INPUT_QUEUE_H */
