/* SPDX-License-Identifier: GPL-2.0 */
/* How a session went: its counts, its ranking, and what was wrong with its events. */
#ifndef PMUDBG_RECORD_REPORT_H
#define PMUDBG_RECORD_REPORT_H

#include "pipeline/pipeline.h"
#include "record/session.h"

void report_counts(const struct record_options *options, const struct session_status *status,
		   FILE *out);
/* The counts and the ranking, as text or as a line of JSON. */
void report_summary(const struct record_options *options, const struct session_status *status,
		    const struct pipeline *pipeline);
/* On stderr: each reason why the samples may not be all that there should be. */
void report_troubles(const struct record_options *options, const struct session_status *status);

/* A line on a terminal's stderr that the next one overwrites. NULL erases it. */
void report_progress(const struct session_status *status);

#endif /* PMUDBG_RECORD_REPORT_H */
