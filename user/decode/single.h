/* SPDX-License-Identifier: GPL-2.0 */
/* One register or one raw event, named on the command line. */
#ifndef PMUDBG_DECODE_SINGLE_H
#define PMUDBG_DECODE_SINGLE_H

#include "input/models.h"
#include "snapshot/snapshot.h"

/* A name or an address. Reports its own failure. */
int parse_register(const char *word, u32 *msr);

/* Whether @word, which names no file, looks like a register or a raw event. */
bool is_single(const char *word);
/* Prints that register's fields, or that event. Reports its own failure. */
int decode_single(const char *word, const struct cpu_model *model, bool json);

#endif /* PMUDBG_DECODE_SINGLE_H */
