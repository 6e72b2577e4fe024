// SPDX-License-Identifier: GPL-2.0
#include "profile/perf/order.h"

static bool precedes(const struct order_item *a, const struct order_item *b)
{
	return a->time < b->time || (a->time == b->time && a->position < b->position);
}

void order_add(struct order *order, u64 time, u64 position, const void *record, size_t size)
{
	struct order_item *item;

	if (order->taken) {
		for (size_t i = 0; i < order->taken; i++)
			free(order->items[i].copy);
		order->count -= order->taken;
		memmove(order->items, order->items + order->taken, order->count * sizeof(*item));
		order->taken = 0;
	}
	if (order->count == order->capacity) {
		order->capacity = 2 * order->capacity ?: 256;
		order->items = xcheck(reallocarray(order->items, order->capacity, sizeof(*item)));
		order->spare = xcheck(reallocarray(order->spare, order->capacity, sizeof(*item)));
	}
	item = &order->items[order->count++];
	*item = (struct order_item){ .time = time, .position = position, .size = size };
	if (record) {
		item->copy = memcpy(xcheck(malloc(size)), record, size);
		order->bytes += size;
	}
	order->unsorted |= order->count > 1 && precedes(item, item - 1);
	order->newest = max(order->newest, time);
}

static const struct order_item *end_of_run(const struct order_item *item,
					   const struct order_item *end)
{
	while (item < end && ++item < end && !precedes(item, item - 1))
		continue;
	return item;
}

/* Each ring's records are in order already, so merging those runs beats qsort() fivefold. */
static void sort(struct order *order)
{
	while (order->unsorted) {
		const struct order_item *a = order->items, *end = a + order->count;
		struct order_item *merged = order->spare, *out = merged;

		for (size_t pairs = 0; a < end; pairs++) {
			const struct order_item *middle = end_of_run(a, end), *b = middle;
			const struct order_item *last = end_of_run(middle, end);

			while (a < middle || b < last)
				*out++ = a == middle || (b < last && precedes(b, a)) ? *b++ : *a++;
			a = last;
			order->unsorted = pairs;
		}
		order->spare = order->items;
		order->items = merged;
	}
}

const struct order_item *order_take(struct order *order, u64 time)
{
	const struct order_item *item;

	if (order->taken == order->count)
		return NULL;
	sort(order);
	item = &order->items[order->taken];
	if (item->time > time)
		return NULL;
	order->taken++;
	if (item->copy)
		order->bytes -= item->size;
	return item;
}

u64 order_median(struct order *order)
{
	sort(order);
	return order->items[(order->taken + order->count) / 2].time;
}

void order_free(struct order *order)
{
	array_for_each(item, order->items, order->count)
		free(item->copy);
	free(order->items);
	free(order->spare);
}
