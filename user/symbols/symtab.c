// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "symbols/symtab.h"

/* kallsyms gives no sizes. No function is this long, but the gaps between modules are. */
#define KERNEL_SYMBOL_REACH	(256 << 10)
#define RECENT_SLOTS		4096

struct symbol *symtab_add(struct symtab *table, u64 start, u64 end, const char *name)
{
	struct symbol *symbol = array_push(table->symbols, table->count);
	char *safe = printable(name);
	size_t length = strnlen(safe, SYMBOL_NAME_MAX);

	while ((safe[length] & 0xc0) == 0x80)	/* not in the middle of a character */
		length--;
	symbol->start = start;
	symbol->end = end;
	symbol->name = must(strndup(safe, length));
	symbol->length = length;
	symbol->is_plain = !strpbrk(safe, "\"\\");
	free(safe);
	return symbol;
}

void symtab_add_kallsyms(struct symtab *table, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL, *rest;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		u64 address = strtoull(line, &rest, 16);
		struct symbol *symbol;
		char *name;

		if (!address || strlen(rest) < sizeof(" T ") || !strchr("tTwW", rest[1]))
			continue;
		name = rest + strlen(" T ");
		name[strcspn(name, "\t\n")] = '\0';
		symbol = symtab_add(table, address, address + KERNEL_SYMBOL_REACH, name);
		symbol->is_global = rest[1] == 'T';
	}
	free(line);
	fclose(file);
}

/* By address, with the best name last: malloc rather than __libc_malloc. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_numbers(a->start, b->start) ?: b->is_label - a->is_label ?:
	       a->is_global - b->is_global ?:
	       (int)strspn(b->name, "_") - (int)strspn(a->name, "_") ?: strcmp(b->name, a->name);
}

void symtab_sort(struct symtab *table)
{
	if (!table->count)
		return;
	qsort(table->symbols, table->count, sizeof(*table->symbols), compare_symbols);
	table->recent = xcalloc(RECENT_SLOTS, sizeof(*table->recent));
}

/* The last symbol that starts at or below @address, or else the first. */
static u32 search(const struct symtab *table, u64 address)
{
	size_t found = 0;

	for (size_t left = table->count; left > 1; left -= left / 2)
		if (table->symbols[found + left / 2].start <= address)
			found += left / 2;
	return found;
}

const struct symbol *symtab_find(struct symtab *table, u64 address)
{
	const struct symbol *symbol;
	u32 *recent;

	if (!table->count)
		return NULL;
	recent = &table->recent[address / 16 % RECENT_SLOTS];
	symbol = &table->symbols[*recent];
	if (address < symbol->start || (*recent + 1 < table->count && symbol[1].start <= address)) {
		*recent = search(table, address);
		symbol = &table->symbols[*recent];
	}
	return symbol->start <= address && address < symbol->end ? symbol : NULL;
}

void symtab_free(struct symtab *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->symbols[i].name);
	free(table->symbols);
	free(table->recent);
}
