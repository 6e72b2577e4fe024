/* SPDX-License-Identifier: GPL-2.0 */
/* The -j option and the printed form of a branch record, alike in every command. */
#ifndef PMUDBG_BRANCH_IO_H
#define PMUDBG_BRANCH_IO_H

#include "core/json.h"
#include "lib/branch-filter.h"
#include "symbols/image.h"

/* Adds the argument of -j to @filter, or reports what is wrong with it. Adds no defaults. */
int branch_filter_option(u64 *filter, const char *text);

/*
 * One line of text, or a JSON object with no newline: from, to, type, and where they
 * apply hw_type, cycles, flags, from_symbol, from_offset, to_symbol and to_offset.
 * A place may be empty. Both are fast enough to stream millions of records.
 */
void branch_print(const struct pmudbg_branch *branch, struct place from, struct place to,
		  FILE *out);
void branch_print_json(const struct pmudbg_branch *branch, struct place from, struct place to,
		       FILE *out);

/* Adds the same object to the array @parent, and returns it. */
struct json_object *json_add_branch(struct json_object *parent, const struct pmudbg_branch *branch,
				    struct place from, struct place to);

#endif /* PMUDBG_BRANCH_IO_H */
