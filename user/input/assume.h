/* SPDX-License-Identifier: GPL-2.0 */
/* What had to be guessed about an input, for its reader to check. */
#ifndef PMUDBG_INPUT_ASSUME_H
#define PMUDBG_INPUT_ASSUME_H

#include "snapshot/snapshot.h"

#define NO_CPU_NAMED	"A one-line message does not name its CPU, so it is listed as CPU 0."

/* Adds a sentence to @about, unless it is there already. */
__printf(2, 3) void assume(struct snapshot *about, const char *fmt, ...);
void print_assumptions(const struct snapshot *about);

#endif /* PMUDBG_INPUT_ASSUME_H */
