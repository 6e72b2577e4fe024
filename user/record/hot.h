/* SPDX-License-Identifier: GPL-2.0 */
/* Sampled addresses, ranked by symbol. */
#ifndef PMUDBG_RECORD_HOT_H
#define PMUDBG_RECORD_HOT_H

#include "symbols/tally.h"

void hot_add(struct tally *hot, struct place place);
/* The first @limit symbols, each with its hottest address; 0 is no limit. */
void hot_print(const struct tally *hot, size_t limit, FILE *out);

#endif /* PMUDBG_RECORD_HOT_H */
