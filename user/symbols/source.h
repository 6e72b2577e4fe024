/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines from DWARF. */
#ifndef PMUDBG_SOURCE_H
#define PMUDBG_SOURCE_H

#include "core/util.h"

struct Dwfl_Module;

/* The address ranges of a module's compilation units. Starts zeroed, and fills on first use. */
struct source_index {
	bool filled;
	u64 bias;
	struct unit_range *ranges;
	size_t count;
};

/* The file that holds @address, or NULL. */
const char *source_find(struct source_index *index, struct Dwfl_Module *module, u64 address,
			int *line);
void source_index_free(struct source_index *index);

#endif /* PMUDBG_SOURCE_H */
