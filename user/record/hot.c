// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "core/term.h"
#include "record/hot.h"

#define FIRST_CAPACITY	1024
#define SYMBOL_WIDTH	32

/* A slot of an open hash table, empty while it has no samples. */
struct spot {
	struct place place;
	u64 samples;
};

/* A symbol, or an address that has none. */
struct row {
	struct place start;
	u64 samples;
	struct spot hottest;
};

static struct spot *find_spot(const struct hot *hot, struct place place)
{
	size_t i = (place.address ^ (uintptr_t)place.image) * 0x9e3779b97f4a7c15ULL >> 32;

	for (;; i++) {
		struct spot *spot = &hot->spots[i & (hot->capacity - 1)];

		if (!spot->samples ||
		    (spot->place.address == place.address && spot->place.image == place.image))
			return spot;
	}
}

static void grow(struct hot *hot)
{
	struct hot old = *hot;

	hot->capacity = 2 * old.capacity ?: FIRST_CAPACITY;
	hot->spots = xcalloc(hot->capacity, sizeof(*hot->spots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.spots[i].samples)
			*find_spot(hot, old.spots[i].place) = old.spots[i];
	free(old.spots);
}

void hot_add(struct hot *hot, struct place place)
{
	struct spot *spot;

	if (2 * hot->count >= hot->capacity)
		grow(hot);
	spot = find_spot(hot, place);
	spot->place = place;
	hot->count += !spot->samples++;
	hot->total++;
}

static int compare_places(struct place a, struct place b)
{
	if (a.image != b.image)
		return strcmp(a.image ? a.image->path : "", b.image ? b.image->path : "");
	return (a.address > b.address) - (a.address < b.address);
}

static int hotter_first(u64 a, u64 b)
{
	return (a < b) - (a > b);
}

static int by_symbol(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare_places(a->start, b->start) ?: hotter_first(a->samples, b->samples) ?:
	       compare_places(a->hottest.place, b->hottest.place);
}

static int by_samples(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return hotter_first(a->samples, b->samples) ?: compare_places(a->start, b->start);
}

static size_t rank(const struct hot *hot, struct row *rows)
{
	size_t count = 0, symbols = 0;

	for (size_t i = 0; i < hot->capacity; i++) {
		const struct spot *spot = &hot->spots[i];
		const struct symbol *symbol = place_symbol(spot->place);

		if (spot->samples)
			rows[count++] = (struct row){
				{ spot->place.image, symbol ? symbol->start : spot->place.address },
				spot->samples, *spot
			};
	}
	qsort(rows, count, sizeof(*rows), by_symbol);

	for (size_t i = 0; i < count; i++) {
		if (symbols && !compare_places(rows[symbols - 1].start, rows[i].start))
			rows[symbols - 1].samples += rows[i].samples;
		else
			rows[symbols++] = rows[i];
	}
	qsort(rows, symbols, sizeof(*rows), by_samples);
	return symbols;
}

static void print_row(const struct row *row, u64 total, FILE *out)
{
	const struct image *image = row->start.image;
	char *name = row->start.address || image ? place_name(row->start) : xstrdup("[hidden]");

	fprintf(out, "%9llu %5.1f%%  %-*s  %#18llx  ", row->samples,
		100.0 * (double)row->samples / (double)total, SYMBOL_WIDTH, name,
		row->hottest.place.address);
	put_printable(image ? basename(image->path) : "?", out);
	fputc('\n', out);
	free(name);
}

void hot_print(const struct hot *hot, size_t limit, FILE *out)
{
	struct row *rows = xcalloc(hot->count, sizeof(*rows));
	size_t count = rank(hot, rows), shown = limit ? min(limit, count) : count;

	fprintf(out, "%9s %6s  %-*s  %18s  %s\n", "samples", "share", SYMBOL_WIDTH, "symbol",
		"hottest address", "object");
	for (size_t i = 0; i < shown; i++)
		print_row(&rows[i], hot->total, out);
	if (shown < count)
		fprintf(out, "%9s and %zu more; --top 0 shows all\n", "...", count - shown);
	free(rows);
}

void hot_free(struct hot *hot)
{
	free(hot->spots);
}
