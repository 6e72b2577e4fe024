/* SPDX-License-Identifier: GPL-2.0 */
/* Probing one PMU. */
#ifndef PMUDBG_PROBE_PMU_H
#define PMUDBG_PROBE_PMU_H

#include "probe/report.h"

struct candidate {
	const char *name;
	struct perf_event_attr attr;
	unsigned int needs;	/* beyond those that show in attr */
};

#define MAX_CANDIDATES	12

/* Events that @pmu may take, the likeliest first. There is at least one. */
size_t pmu_candidates(const struct sysfs_pmu *pmu, struct candidate list[MAX_CANDIDATES]);

/* The modifiers that do nothing where @pmu accepts them, as BIT(modifier). */
unsigned int pmu_ignored_modifiers(const struct sysfs_pmu *pmu);

void pmu_probe(struct pmu_probe *probe, const struct access_facts *facts,
	       const struct sysfs_pmu *pmu);

#endif /* PMUDBG_PROBE_PMU_H */
