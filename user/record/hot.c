// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "record/hot.h"

#define SYMBOL_WIDTH	32

/* A symbol, or an address that has none. */
struct row {
	struct place start, hottest;
	u64 samples;
};

void hot_add(struct tally *hot, struct place place)
{
	tally_add(hot, &(struct edge){ .from = place });
}

static int by_symbol(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return place_compare(a->start, b->start) ?: compare_numbers(b->samples, a->samples) ?:
	       place_compare(a->hottest, b->hottest);
}

static int by_samples(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare_numbers(b->samples, a->samples) ?: place_compare(a->start, b->start);
}

static size_t rank(const struct tally *hot, struct row *rows)
{
	struct edge *spots = tally_list(hot);
	size_t symbols = 0;

	for (size_t i = 0; i < hot->count; i++) {
		const struct symbol *symbol = place_symbol(spots[i].from);

		rows[i] = (struct row){ spots[i].from, spots[i].from, spots[i].count };
		if (symbol)
			rows[i].start.address = symbol->start;
	}
	free(spots);

	qsort(rows, hot->count, sizeof(*rows), by_symbol);
	for (size_t i = 0; i < hot->count; i++) {
		if (symbols && place_same(rows[symbols - 1].start, rows[i].start))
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
		row->hottest.address);
	put_printable(image ? basename(image->path) : "?", out);
	fputc('\n', out);
	free(name);
}

void hot_print(const struct tally *hot, size_t limit, FILE *out)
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
