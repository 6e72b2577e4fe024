// SPDX-License-Identifier: GPL-2.0
/* dwfl_module_getsrc() would do, but it needs .debug_aranges, which clang leaves out. */
#include <elfutils/libdwfl.h>

#include "symbols/source.h"

struct unit_range {
	Dwarf_Addr start, end;
	Dwarf_Die *unit;
};

static int compare_starts(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return compare_numbers(a->start, b->start);
}

static int compare_address(const void *key, const void *member)
{
	const struct unit_range *range = member;
	const u64 *address = key;

	return (*address >= range->end) - (*address < range->start);
}

static void fill_index(struct source_index *index, Dwfl_Module *module)
{
	Dwarf_Addr bias, base, start, end;
	Dwarf_Die *unit = NULL;

	index->filled = true;
	while ((unit = dwfl_module_nextcu(module, unit, &bias))) {
		ptrdiff_t next = 0;

		index->bias = bias;
		/* The linker moves the ranges of functions that it discards to 0. */
		while ((next = dwarf_ranges(unit, next, &base, &start, &end)) > 0)
			if (start && start < end)
				*array_push(index->ranges, index->count) =
					(struct unit_range){ start, end, unit };
	}
	if (index->count)
		qsort(index->ranges, index->count, sizeof(*index->ranges), compare_starts);
}

const char *source_find(struct source_index *index, Dwfl_Module *module, u64 address, int *line)
{
	const struct unit_range *range;
	Dwarf_Line *row;

	if (!index->filled)
		fill_index(index, module);
	if (!index->count)
		return NULL;

	address -= index->bias;
	range = bsearch(&address, index->ranges, index->count, sizeof(*range), compare_address);
	row = range ? dwarf_getsrc_die(range->unit, address) : NULL;
	if (!row || dwarf_lineno(row, line) || !*line)
		return NULL;
	return dwarf_linesrc(row, NULL, NULL);
}

void source_index_free(struct source_index *index)
{
	free(index->ranges);
}
