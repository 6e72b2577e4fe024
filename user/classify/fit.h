/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a file is the one that was recorded. In the right one nearly every record
 * starts at a branch, and every direct branch leads to the record's target.
 */
#ifndef PMUDBG_FIT_H
#define PMUDBG_FIT_H

#include "classify/programs.h"

/* Counts a record that was classified from the text of @program. */
void fit_count(struct program *program, const struct pmudbg_branch *branch);

/* Whether so many records do not fit that the rest may do so by chance. */
bool fit_is_hopeless(const struct program *program);

/* Warns once, when the records so far give reason to. */
void fit_warn(struct program *program);

/* Says what is left to say after all @records, and returns the exit status. */
int fit_conclude(struct programs *programs, u64 records);

#endif /* PMUDBG_FIT_H */
