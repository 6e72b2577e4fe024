/* SPDX-License-Identifier: GPL-2.0 */
/* Branch sites ranked by how often they were taken, each with its targets. */
#ifndef PMUDBG_SITES_H
#define PMUDBG_SITES_H

#include "core/json.h"
#include "lib/branch.h"
#include "symbols/tally.h"

void sites_add(struct tally *sites, const struct pmudbg_branch *branch, struct place from,
	       struct place to);

/* Each shows the first @limit sites and as many targets of each; 0 is no limit. */
void sites_print(const struct tally *sites, size_t limit, FILE *out);
/* Adds the array "sites". */
void sites_json(const struct tally *sites, size_t limit, struct json *json);

#endif /* PMUDBG_SITES_H */
