/* SPDX-License-Identifier: GPL-2.0 */
/* Counts how often each place, or each branch between two places, has come up. */
#ifndef PMUDBG_TALLY_H
#define PMUDBG_TALLY_H

#include "symbols/image.h"

struct edge {
	/* The key. For a place alone, @to and @type are zero. */
	struct place from, to;
	u8 type;

	u64 count, mispredicted;
};

/* Starts zeroed. It grows with the distinct keys, and their images must outlive it. */
struct tally {
	u64 total;
	struct edge *edges;	/* an open hash table; an empty slot's count is 0 */
	size_t count, capacity;
};

/* Counts @key once more, and returns its entry. */
struct edge *tally_add(struct tally *tally, const struct edge *key);
/* A copy of the @tally->count entries, for the caller to sort and free. */
struct edge *tally_list(const struct tally *tally);
void tally_free(struct tally *tally);

#endif /* PMUDBG_TALLY_H */
