/* SPDX-License-Identifier: GPL-2.0 */
/* Ranks branch sites with their targets, or sampled symbols, as text or as JSON. */
#ifndef PMUDBG_PROFILE_PIPELINE_SUMMARY_H
#define PMUDBG_PROFILE_PIPELINE_SUMMARY_H

#include "profile/pipeline/branch-io.h"
#include "util/print.h"

/* Starts zeroed, and counts either branches or samples. It grows with the distinct ones. */
struct summary {
	u64 total;
	struct edge *edges;	/* an open hash table */
	size_t count, capacity;
};

/* The images must outlive @summary. */
void summary_add_branches(struct summary *summary, const struct branch_ends *ends, u8 type,
			  u64 count, u64 mispredicted);
/* @flags are those of enum pmudbg_sample_flags that say why there is no address. */
void summary_add_sample(struct summary *summary, struct place ip, u8 flags);
void summary_clear(struct summary *summary);

/* Each has @top rows; 0 is no limit. */
void summary_show_sites(const struct summary *summary, struct printer *out, size_t top);
void summary_show_symbols(const struct summary *summary, struct printer *out, size_t top);

static inline size_t hash_pair(u64 a, u64 b)
{
	const u64 golden = 0x9e3779b97f4a7c15;

	return (a * golden ^ b) * golden >> 40;
}

#endif /* PMUDBG_PROFILE_PIPELINE_SUMMARY_H */
