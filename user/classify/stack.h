/* SPDX-License-Identifier: GPL-2.0 */
/* Types one recorded branch stack from the files given with --elf. */
#ifndef PMUDBG_STACK_H
#define PMUDBG_STACK_H

#include "classify/programs.h"

/* The deepest stack that perf makes, from a processor trace. */
#define STACK_MAX	1024

struct placed_branch {
	struct pmudbg_branch branch;
	struct place from, to;
};

void stack_classify(struct programs *programs, int pid, const struct brstack_record *records,
		    size_t count, struct placed_branch *stack);

/* Folds thunks in a stack of up to STACK_MAX records, and returns how many are left. */
size_t stack_fold(struct placed_branch *stack, size_t count);

#endif /* PMUDBG_STACK_H */
