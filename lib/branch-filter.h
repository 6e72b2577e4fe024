/* SPDX-License-Identifier: GPL-2.0 */
/* The branch filter. It is a mask of perf's PERF_SAMPLE_BRANCH_* bits, written as for -j. */
#ifndef PMUDBG_BRANCH_FILTER_H
#define PMUDBG_BRANCH_FILTER_H

#include <linux/perf_event.h>

#include "lib/branch.h"

#define PMUDBG_BR_FILTER_RINGS	(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)
#define PMUDBG_BR_FILTER_TX	(PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX)
/* Keeps every record. */
#define PMUDBG_BR_FILTER_ALL	(PERF_SAMPLE_BRANCH_ANY | PMUDBG_BR_FILTER_RINGS)

/* For messages. perf's words that select nothing, such as save_type, are accepted too. */
#define PMUDBG_BR_FILTER_WORDS \
	"any, any_call, any_ret, ind_call, ind_jmp, cond, call, call_stack, " \
	"abort_tx, in_tx, no_tx, u, k"

/* Room for every word, or every type's name, with commas and a NUL. */
#define PMUDBG_BR_WORDS_MAX	160

/*
 * Adds the words of @text, in any case and between commas or white space, to @filter.
 * Returns NULL, or the first unknown word, whose length goes to @length.
 */
const char *pmudbg_br_filter_parse(const char *text, u64 *filter, size_t *length);

/* Writes "ind_jmp,u" and returns @text. */
char *pmudbg_br_filter_format(u64 filter, char text[PMUDBG_BR_WORDS_MAX]);

/* Fills in the defaults: any when no type is named, and u and k when neither is. */
u64 pmudbg_br_filter_complete(u64 filter);

/* NULL, or why no machine can use @filter. */
const char *pmudbg_br_filter_check(u64 filter);

/* The types that @filter keeps, as BIT(type). Only any keeps unknown and none. */
u32 pmudbg_br_filter_types(u64 filter);

/* Writes the names of a set of types, "call,ret", and returns @text. */
char *pmudbg_br_filter_format_types(u32 types, char text[PMUDBG_BR_WORDS_MAX]);

/*
 * Whether a completed @filter keeps a classified @branch. Its ring is that of its
 * target, but a source in the kernel needs k as well. A hidden address is the kernel's.
 */
bool pmudbg_br_filter_match(u64 filter, const struct pmudbg_branch *branch);

/* Removes the records that do not match, in place. Returns how many are left. */
unsigned int pmudbg_br_filter_apply(u64 filter, struct pmudbg_branch *branches, unsigned int count);

/* How a filter is split between the hardware and software. Sets of types are BIT(type). */
struct pmudbg_br_filter_plan {
	u64 value;		/* of the filter register; 0 with PMUDBG_LBR_MAP_NONE */
	u32 recorded;		/* what the hardware then records */
	u32 dropped;		/* recorded but not asked for: software drops these */
	u32 missed;		/* asked for but not recorded */
	u64 software_words;	/* those of u, k, in_tx and no_tx that only software applies */
};

/*
 * What Linux programs for a completed @filter: LBR_SELECT, AMD's LBR select, or
 * the architectural LBR_CTL with its enable bit. Returns NULL, or why it refuses.
 */
const char *pmudbg_br_filter_plan(enum pmudbg_lbr_map map, u64 filter,
				  struct pmudbg_br_filter_plan *plan);

/*
 * The branch_sample_type to ask perf for, so that all that a completed @filter
 * keeps is recorded. With @thunks that includes the records that folding needs.
 */
u64 pmudbg_br_filter_for_perf(enum pmudbg_lbr_map map, u64 filter, bool thunks);

/*
 * The words for a live filter register. Returns false if none give exactly this
 * @value; @filter then has those whose branches are all recorded.
 */
bool pmudbg_br_filter_from_register(enum pmudbg_lbr_map map, u64 value, u64 *filter);

/* The types that a live filter register lets through, as BIT(type). */
u32 pmudbg_br_filter_register_types(enum pmudbg_lbr_map map, u64 value);

#endif /* PMUDBG_BRANCH_FILTER_H */
