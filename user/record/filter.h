/* SPDX-License-Identifier: GPL-2.0 */
/* The text of --filter: perf's grammar for samples, plus quoting and "under". */
#ifndef PMUDBG_RECORD_FILTER_H
#define PMUDBG_RECORD_FILTER_H

#include "core/util.h"
#include "lib/sample-filter.h"

/* A piece of the filter's text. */
struct span {
	const char *start;
	int length;
};

/* Where a comparison came from. */
struct filter_source {
	struct span term;	/* as it was spelled */
	struct span value;	/* without quotes */
	const char *end;
	bool foreign_constant;	/* the value is a constant of another term */
};

/* Cgroup comparisons have the value 0 until cgroups_resolve() has run. */
struct filter {
	const char *text;
	struct pmudbg_sample_filter program;
	struct filter_source sources[PMUDBG_MAX_COMPARISONS];
};

struct filter_error {
	const char *position;
	char message[160];
};

/* Prints nothing. @filter points into @text afterwards. */
bool filter_parse(struct filter *filter, const char *text, struct filter_error *error);

/* The same for the command line: reports an error under its column. */
int filter_option(struct filter *filter, const char *text);

/* Reports the first term that is not among the terms that @event has @supplied. */
int filter_require_terms(const struct filter *filter, u32 supplied, const char *event);

char *filter_clause_text(const struct filter *filter, unsigned int clause);

#endif /* PMUDBG_RECORD_FILTER_H */
