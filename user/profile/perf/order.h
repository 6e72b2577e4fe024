/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the records of several CPUs' rings into the order of their times. */
#ifndef PMUDBG_PROFILE_PERF_ORDER_H
#define PMUDBG_PROFILE_PERF_ORDER_H

#include "util/util.h"

struct order_item {
	u64 time;
	u64 position:48;	/* settles a tie */
	u64 size:16;
	void *copy;		/* NULL if the caller can read the record again */
};

/* Starts zeroed. */
struct order {
	struct order_item *items, *spare;
	size_t count, taken, capacity;
	bool unsorted;
	size_t bytes;		/* in the copies */
	u64 newest;		/* the latest time that was ever added */
};

/* Copies @record unless it is NULL. */
void order_add(struct order *order, u64 time, u64 position, const void *record, size_t size);
/* The oldest item if it is no later than @time, or NULL. It lasts until the next addition. */
const struct order_item *order_take(struct order *order, u64 time);
/* False only where order_take() would give NULL. It is quick enough to ask for every sample. */
static inline bool order_is_due(const struct order *order, u64 time)
{
	return order->taken < order->count &&
	       (order->unsorted || order->items[order->taken].time <= time);
}

/* The time that half of the items are no later than. There must be some. */
u64 order_median(struct order *order);
void order_free(struct order *order);

#endif /* PMUDBG_PROFILE_PERF_ORDER_H */
