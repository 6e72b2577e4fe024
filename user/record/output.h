/* SPDX-License-Identifier: GPL-2.0 */
/* Prints samples as they come, or counts them for the summary. */
#ifndef PMUDBG_RECORD_OUTPUT_H
#define PMUDBG_RECORD_OUTPUT_H

#include "branches/sites.h"
#include "record/hot.h"
#include "record/session.h"
#include "record/tracker.h"

struct output {
	const struct record_options *options;
	struct tracker *tracker;
	FILE *file;
	char *buffer;
	int error;		/* the errno of the first write that failed */

	struct tally tally;	/* of branches with -j, and else of addresses */
	struct spaces announced;	/* the mappings that --brstack has printed */
};

/* Those that return a number report their own failure. */
int output_open(struct output *output, const struct record_options *options,
		struct tracker *tracker);
void output_sample(struct output *output, const struct pmudbg_sample *sample);
int output_flush(struct output *output);
/* Says that writing fails with the errno @error. Returns -1. */
int output_failed(const struct output *output, int error);
/* Ends with the summary, unless @status is NULL. */
int output_close(struct output *output, const struct session_status *status);

#endif /* PMUDBG_RECORD_OUTPUT_H */
