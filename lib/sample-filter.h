/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample filter is an AND of clauses, and a clause is an OR of comparisons.
 * The tool and the module build theirs through the same checks.
 */
#ifndef PMUDBG_SAMPLE_FILTER_H
#define PMUDBG_SAMPLE_FILTER_H

#include <linux/pmudbg.h>

#include "lib/base.h"

/* A set of terms is a u32 of these bits. */
#define PMUDBG_TERM_BIT(name)	(1U << PMUDBG_TERM_##name)

#define PMUDBG_TERMS_WEIGHT \
	(PMUDBG_TERM_BIT(WEIGHT1) | PMUDBG_TERM_BIT(WEIGHT2) | PMUDBG_TERM_BIT(WEIGHT3))
#define PMUDBG_TERMS_DATA_SOURCE \
	((u32)GENMASK_ULL(PMUDBG_TERM_MEM_HOPS, PMUDBG_TERM_MEM_OP) | PMUDBG_TERM_BIT(MEM_REGION))

/* Where mem_snoop keeps PERF_MEM_SNOOPX_*, above PERF_MEM_SNOOP_*. */
#define PMUDBG_SNOOPX_SHIFT	5

struct pmudbg_comparison {
	u64 value;
	u8 term;
	u8 op;
	u8 clause;
};

struct pmudbg_sample_filter {
	unsigned int count;
	unsigned int clause_count;
	u32 terms;
	struct pmudbg_comparison comparisons[PMUDBG_MAX_COMPARISONS];
};

/**
 * struct pmudbg_facts - what is known about one sample
 * @known: the terms that have a value; every comparison with another one fails
 * @values: indexed by term
 * @under: tells whether the sample's cgroup is the given one or lies below it
 */
struct pmudbg_facts {
	u32 known;
	u64 values[__PMUDBG_TERM_MAX];
	bool (*under)(u64 cgroup_id);
};

extern const char *const pmudbg_term_names[__PMUDBG_TERM_MAX];
extern const char *const pmudbg_op_names[__PMUDBG_OP_MAX];

/*
 * Appends a comparison to the last clause or to the one after it, in a filter
 * that started as zeroes. Returns NULL, or why it cannot be added.
 */
const char *pmudbg_sample_filter_add(struct pmudbg_sample_filter *filter, u32 clause, u32 term,
				     u32 op, u64 value);

/* The first clause that the sample fails, or -1 if it is to be kept. */
int pmudbg_sample_filter_run(const struct pmudbg_sample_filter *filter,
			     const struct pmudbg_facts *facts);

/* Whether an event's samples are page faults, which always have an address. */
bool pmudbg_event_is_fault(u32 type, u64 config);

/* The terms that an event can supply. @ibs: it goes to AMD's IBS, precise or not. */
u32 pmudbg_event_terms(u32 type, u64 config, bool precise, bool ibs);

static inline void pmudbg_facts_set(struct pmudbg_facts *facts, enum pmudbg_term term, u64 value)
{
	facts->known |= 1U << term;
	facts->values[term] = value;
}

/* These take perf's union perf_sample_weight and union perf_mem_data_src. */
void pmudbg_facts_set_weight(struct pmudbg_facts *facts, u64 weight);
void pmudbg_facts_set_data_source(struct pmudbg_facts *facts, u64 data_source);

#endif /* PMUDBG_SAMPLE_FILTER_H */
