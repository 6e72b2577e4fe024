/* SPDX-License-Identifier: GPL-2.0 */
/* What one check found on one counter of one CPU. */
#ifndef PMUDBG_EXPLAIN_VERIFY_RESULT_H
#define PMUDBG_EXPLAIN_VERIFY_RESULT_H

#include "util/util.h"

#define NO_COUNTER	(-1)

enum check_id {
	CHECK_COUNT,
	CHECK_RING,
	CHECK_SWITCH,
	CHECK_OVERFLOW,
	CHECK_WIDTH,
	CHECK_RDPMC,
	CHECK_LBR,
	CHECK_LBR_FILTER,
	CHECK_PRECISE,
	NR_CHECKS
};

/* Of two on one counter, the later in this list stands. */
enum check_verdict {
	CHECK_SKIP,		/* the PMU does not claim it */
	CHECK_PASS,
	CHECK_BARRED,		/* a skip of something that the PMU does claim */
	CHECK_INCONCLUSIVE,
	CHECK_FAIL,
	NR_CHECK_VERDICTS
};

/* It goes through a pipe from a child, so it points to nothing but constants. */
struct check_result {
	enum check_id check;
	enum check_verdict verdict;
	int slot;		/* or NO_COUNTER */
	bool gross;		/* a count was too low or far too high: no disturbance explains it */
	const char *event;	/* as perf takes it, or NULL */

	/* "Expected @bound @expected @unit". With a NULL @unit nothing was measured. */
	const char *bound, *unit;
	s64 expected, measured;
	s64 unjudged;		/* what the check reports beside its verdict, or negative */

	/* It holds no figures, so that those of many counters fold. Empty for a pass. */
	char reason[512];
};

#define EXACTLY		"exactly"
#define ABOUT		"about"
#define AT_LEAST	"at least"
#define AT_MOST		"at most"

/* A pass, until something else is concluded. */
static inline struct check_result result_on(int slot, const char *event)
{
	return (struct check_result){
		.verdict = CHECK_PASS, .slot = slot, .event = event, .unjudged = -1,
	};
}

static inline void result_figures(struct check_result *result, const char *bound, u64 expected,
				  u64 measured, const char *unit)
{
	result->bound = bound;
	result->expected = (s64)expected;
	result->measured = (s64)measured;
	result->unit = unit;
}

/* Returns false, for a caller that gives up with it. */
__printf(3, 4) bool result_conclude(struct check_result *result, enum check_verdict verdict,
				    const char *fmt, ...);

/* "PMC0 PMC1 FIXED0", or NULL if @slots is 0. The caller frees it. */
char *slots_format(u64 slots);
const char *check_verdict_name(enum check_verdict verdict);
/* "expected at least 4 records, measured 0", or NULL. The caller frees it. */
char *result_format_figures(const struct check_result *result);

#endif /* PMUDBG_EXPLAIN_VERIFY_RESULT_H */
