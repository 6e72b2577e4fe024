/* SPDX-License-Identifier: GPL-2.0 */
/* What the command line of record asks for, after every check that needs no module. */
#ifndef PMUDBG_RECORD_OPTIONS_H
#define PMUDBG_RECORD_OPTIONS_H

#include "core/cli.h"
#include "core/cpulist.h"
#include "evsel/event.h"
#include "record/filter.h"

enum record_format {
	FORMAT_DEFAULT,		/* only while the options are parsed */
	FORMAT_SUMMARY,
	FORMAT_JSON,
	FORMAT_BRSTACK,
	FORMAT_PERF_DATA,
};

struct record_options {
	/* Whom to sample. With none of these, the command. */
	bool all_cpus, some_cpus;
	struct cpulist cpus;
	int pids[PMUDBG_MAX_PIDS];
	size_t pid_count;
	char **command;		/* or NULL */

	struct event event;
	u64 period, frequency;	/* one is 0 */
	u64 branch_filter;
	bool thunks;
	char *filter_text;	/* every --filter, joined; or NULL */
	struct filter filter;
	u64 buffer_pages;	/* 0 for the module's default */

	enum record_format format;
	bool json;		/* the summary is JSON */
	const char *output;	/* NULL for stdout */
	u64 top;
	u64 max_rate;		/* the sysctl, before the session */
};

extern const struct cli_option record_cli_options[];

static inline bool options_cpu_wide(const struct record_options *options)
{
	return options->all_cpus || options->some_cpus;
}

/* kernel.perf_event_max_sample_rate; 0 if it cannot be read. */
u64 read_max_sample_rate(void);

/* Reports its own failure. Call options_free() whatever happened. */
int options_parse(struct record_options *options, struct cli *cli);
void options_free(struct record_options *options);

#endif /* PMUDBG_RECORD_OPTIONS_H */
