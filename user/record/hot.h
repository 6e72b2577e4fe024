/* SPDX-License-Identifier: GPL-2.0 */
/* Sampled addresses, ranked by symbol. */
#ifndef PMUDBG_RECORD_HOT_H
#define PMUDBG_RECORD_HOT_H

#include "symbols/image.h"

/* Starts zeroed. It grows with the distinct addresses, not with the samples. */
struct hot {
	u64 total;
	struct spot *spots;
	size_t count, capacity;
};

void hot_add(struct hot *hot, struct place place);
/* The first @limit symbols, each with its hottest address; 0 is no limit. */
void hot_print(const struct hot *hot, size_t limit, FILE *out);
void hot_free(struct hot *hot);

#endif /* PMUDBG_RECORD_HOT_H */
