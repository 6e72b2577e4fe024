// SPDX-License-Identifier: GPL-2.0
#include "perf/order.h"

static int compare_items(const void *left, const void *right)
{
	const struct order_item *a = left, *b = right;

	return compare_numbers(a->time, b->time) ?: compare_numbers(a->position, b->position);
}

static void drop_taken(struct order *order)
{
	for (size_t i = 0; i < order->taken; i++)
		free(order->items[i].copy);
	order->count -= order->taken;
	memmove(order->items, order->items + order->taken, order->count * sizeof(*order->items));
	order->taken = 0;
}

void order_add(struct order *order, u64 time, u64 position, const void *record, size_t size)
{
	struct order_item *item;

	if (order->taken)
		drop_taken(order);
	if (order->count == order->capacity) {
		order->capacity = 2 * order->capacity ?: 256;
		order->items = must(reallocarray(order->items, order->capacity, sizeof(*item)));
	}
	item = &order->items[order->count++];
	*item = (struct order_item){ time, position, size, NULL };
	if (record) {
		item->copy = memcpy(must(malloc(size)), record, size);
		order->bytes += size;
	}
	order->unsorted |= order->count > 1 && compare_items(item - 1, item) > 0;
	order->newest = max(order->newest, time);
}

static void sort(struct order *order)
{
	if (order->unsorted)
		qsort(order->items, order->count, sizeof(*order->items), compare_items);
	order->unsorted = false;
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
}
