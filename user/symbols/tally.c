// SPDX-License-Identifier: GPL-2.0
#include "symbols/tally.h"

#define FIRST_CAPACITY	64

static struct edge *find_slot(const struct tally *tally, const struct edge *key)
{
	const u64 golden = 0x9e3779b97f4a7c15;
	u64 from = (key->from.address + (size_t)key->from.image) * golden;

	for (size_t i = (from + key->to.address) * golden >> 32;; i++) {
		struct edge *edge = &tally->edges[i & (tally->capacity - 1)];

		if (!edge->count || (place_same(edge->from, key->from) &&
				     place_same(edge->to, key->to) && edge->type == key->type))
			return edge;
	}
}

static void grow(struct tally *tally)
{
	struct tally old = *tally;

	tally->capacity = 2 * old.capacity ?: FIRST_CAPACITY;
	tally->edges = xcalloc(tally->capacity, sizeof(*tally->edges));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.edges[i].count)
			*find_slot(tally, &old.edges[i]) = old.edges[i];
	free(old.edges);
}

struct edge *tally_add(struct tally *tally, const struct edge *key)
{
	struct edge *edge;

	if (2 * tally->count >= tally->capacity)
		grow(tally);
	edge = find_slot(tally, key);
	if (!edge->count) {
		*edge = *key;
		tally->count++;
	}
	edge->count++;
	tally->total++;
	return edge;
}

struct edge *tally_list(const struct tally *tally)
{
	struct edge *list = xcalloc(tally->count, sizeof(*list)), *end = list;

	for (size_t i = 0; i < tally->capacity; i++)
		if (tally->edges[i].count)
			*end++ = tally->edges[i];
	return list;
}

void tally_free(struct tally *tally)
{
	free(tally->edges);
}
