/* SPDX-License-Identifier: GPL-2.0 */
/* From a snapshot to findings, and from findings to what doctor prints and returns. */
#ifndef PMUDBG_DOCTOR_VERDICT_H
#define PMUDBG_DOCTOR_VERDICT_H

#include "doctor/look.h"

#define FAIL_NEVER	(SEVERITY_ERROR + 1)

struct verdict_options {
	bool json;
	unsigned int fail_on;	/* the least severity that gives status 1, or FAIL_NEVER */
	const char **ignore;	/* ids */
	size_t nr_ignore;
};

/* Fills in the members that follow from @settings, which must outlive @system. */
void system_from_settings(struct system *system, const struct settings *settings);

/* Applies the rules to a snapshot that allows no second look. */
void examine_snapshot(struct findings *findings, const struct snapshot *snap,
		      enum message_kind message);

/* Prints @findings and the assumptions of @about. Returns the exit status. */
int verdict_print(struct findings *findings, const struct snapshot *about,
		  const struct verdict_options *options);

/* Both steps, as text. */
int doctor_verdict(const struct snapshot *snap);

#endif /* PMUDBG_DOCTOR_VERDICT_H */
