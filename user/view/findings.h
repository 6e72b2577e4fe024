/* SPDX-License-Identifier: GPL-2.0 */
/* From findings to what doctor prints and returns. */
#ifndef PMUDBG_VIEW_FINDINGS_H
#define PMUDBG_VIEW_FINDINGS_H

#include "explain/doctor/finding.h"
#include "source/input.h"

#define FAIL_NEVER	(SEVERITY_ERROR + 1)

struct verdict_options {
	bool json, verbose;
	unsigned int fail_on;	/* the least severity that gives status 1, or FAIL_NEVER */
	const char **ignore;	/* ids */
	size_t nr_ignore;
};

/* What doctor has made of this machine, of a file, or of several. */
struct verdict {
	struct findings findings;
	struct snapshot about;		/* for its assumptions */
	/* These are for several files alone. */
	size_t nr_read;
	struct unreadable unreadable;
};

/* Returns the exit status. */
int verdict_print(struct verdict *verdict, const struct verdict_options *options);
void verdict_free(struct verdict *verdict);

/* Examines @snap, and prints its verdict as text. */
int doctor_verdict(const struct snapshot *snap);
/* What doctor says of the panic or the lockup that @snap is from, if any. */
void view_crash_verdict(const struct snapshot *snap);

#endif /* PMUDBG_VIEW_FINDINGS_H */
