/* SPDX-License-Identifier: GPL-2.0 */
/* probe -e: whether events would count, beside those that are open now. */
#ifndef PMUDBG_PROBE_VERDICT_H
#define PMUDBG_PROBE_VERDICT_H

#include "core/cpulist.h"
#include "evsel/evlist.h"

struct fit_request {
	struct evlist list;
	struct cpulist cpus;	/* empty for the default */
	bool per_task;
	bool trial;		/* even where a prediction would do */
	bool json;
};

/* Prints the verdict, and returns the exit status. */
int probe_fit(struct fit_request *request);

#endif /* PMUDBG_PROBE_VERDICT_H */
