/* SPDX-License-Identifier: GPL-2.0 */
/* Branch sites ranked by how often they were taken, each with its targets. */
#ifndef PMUDBG_SITES_H
#define PMUDBG_SITES_H

#include "core/json.h"
#include "lib/branch.h"
#include "symbols/image.h"

/* Starts zeroed. It grows with the distinct pairs of source and target, not with the records. */
struct sites {
	u64 total;	/* records added */
	struct edge *edges;
	size_t count, capacity;
};

/* The places' images must outlive @sites. */
void sites_add(struct sites *sites, const struct pmudbg_branch *branch, struct place from,
	       struct place to);

/* Each shows the first @limit sites and as many targets of each; 0 is no limit. */
void sites_print(const struct sites *sites, size_t limit, FILE *out);
/* Adds the array "sites" to the object @parent. */
void sites_json(const struct sites *sites, size_t limit, struct json_object *parent);

void sites_free(struct sites *sites);

#endif /* PMUDBG_SITES_H */
