/* SPDX-License-Identifier: GPL-2.0 */
/* A session's counts, and what went wrong with its events, in words or in JSON. */
#ifndef PMUDBG_RECORD_REPORT_H
#define PMUDBG_RECORD_REPORT_H

#include "record/session.h"

void report_counts(const struct record_options *options, const struct session_status *status,
		   FILE *out);
void report_json(const struct record_options *options, const struct session_status *status,
		 FILE *out);
/* On stderr: each reason why the samples may not be all that there should be. */
void report_troubles(const struct session_status *status);

/* A line on a terminal's stderr that the next one overwrites. NULL erases it. */
void report_progress(const struct session_status *status);

#endif /* PMUDBG_RECORD_REPORT_H */
