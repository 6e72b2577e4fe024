/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CPUs print at the same time, and no line ends a dump. So dumps wait here, in
 * the order in which they began, until their CPU begins another.
 */
#ifndef PMUDBG_INPUT_DRAFTS_H
#define PMUDBG_INPUT_DRAFTS_H

#include "input/infer.h"
#include "input/input.h"

/* Room for every CPU at once. When it is full, the oldest counts as finished. */
#define MAX_DRAFTS	(PMUDBG_MAX_CPUS + 64)

struct queued {
	struct draft draft;
	bool open;
	u32 last_msr;		/* of its latest line */
	struct queued *next;
};

struct drafts {
	struct input *input;
	struct queued *oldest, *newest;
	size_t count;
	struct queued *open[PMUDBG_MAX_CPUS];	/* by CPU */
};

/* Takes over what @draft points to. A dump stays open, and a message does not. */
struct queued *drafts_add(struct drafts *drafts, const struct draft *draft);
void drafts_flush(struct drafts *drafts);

#endif /* PMUDBG_INPUT_DRAFTS_H */
