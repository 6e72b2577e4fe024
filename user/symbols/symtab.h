/* SPDX-License-Identifier: GPL-2.0 */
/* Names for addresses, from an ELF file or from the running kernel. */
#ifndef PMUDBG_SYMTAB_H
#define PMUDBG_SYMTAB_H

#include "core/util.h"

/* Longer names are cut. */
#define SYMBOL_NAME_MAX	4096

struct symbol {
	u64 start, end;
	char *name;	/* already passed through printable() */
	u16 length;
	bool is_plain;	/* the name needs no escapes in JSON */
	bool is_label;	/* it has no size, so its end is a guess */
	bool is_global;
};

struct symtab {
	struct symbol *symbols;
	size_t count;
	u32 *recent;	/* by a hash of the address, where an earlier search ended */
};

/* The result lasts until the next addition. */
struct symbol *symtab_add(struct symtab *table, u64 start, u64 end, const char *name);
/* Adds the text symbols in a file like /proc/kallsyms; none if it hides their addresses. */
void symtab_add_kallsyms(struct symtab *table, const char *path);
/* Call once, between the last addition and the first search. */
void symtab_sort(struct symtab *table);
/* The nearest symbol at or below @address if it reaches that far, or NULL. */
const struct symbol *symtab_find(struct symtab *table, u64 address);
void symtab_free(struct symtab *table);

#endif /* PMUDBG_SYMTAB_H */
