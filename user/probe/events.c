// SPDX-License-Identifier: GPL-2.0
/* What is known of each kind of PMU: which events to offer it, and what it ignores. */
#include <stdint.h>
#include <linux/hw_breakpoint.h>

#include "probe/pmu.h"

#define GUESTS		(BIT(EXCLUDE_HOST) | BIT(EXCLUDE_GUEST))
#define HV_AND_IDLE	(BIT(EXCLUDE_HV) | BIT(EXCLUDE_IDLE))
#define TRACE_IGNORES	(BIT(EXCLUDE_USER) | HV_AND_IDLE | GUESTS)

/* PMUs whose events sysfs does not describe, or that differ from the rest. */
static const struct kind {
	const char *pmu;
	unsigned int ignores;
	struct candidate event;
} kinds[] = {
	{ "software", BIT(EXCLUDE_HV) | GUESTS,
	  { .name = "cpu-clock", .attr.config = PERF_COUNT_SW_CPU_CLOCK } },
	/* Tracepoints are numbered in a row from about 20, so this needs no access to tracefs. */
	{ "tracepoint", TRACE_IGNORES, { .name = "config=32", .attr.config = 32 } },
	/* None of these three is ever hit. */
	{ "kprobe", TRACE_IGNORES,
	  { .name = "sys_ni_syscall", .attr.kprobe_func = (uintptr_t)"sys_ni_syscall",
	    .needs = NEED_PERFMON | NEED_UNLOCKED } },
	{ "uprobe", TRACE_IGNORES,
	  { .name = "/proc/self/exe:0", .attr.uprobe_path = (uintptr_t)"/proc/self/exe",
	    .needs = NEED_SYS_ADMIN } },
	{ "breakpoint", HV_AND_IDLE | GUESTS,
	  { .name = "mem:0x1000/1:w",
	    .attr = { .bp_type = HW_BREAKPOINT_W, .bp_addr = 0x1000, .bp_len = HW_BREAKPOINT_LEN_1 } } },
	/* BTS shows kernel addresses even with exclude_kernel. */
	{ "intel_bts", HV_AND_IDLE | GUESTS, { .name = "config=0", .needs = NEED_KERNEL } },
	{ "intel_pt", HV_AND_IDLE | GUESTS, { .name = "config=0" } },
	/* IBS only samples, at a multiple of 16. */
	{ "ibs_op", HV_AND_IDLE, { .name = "period=65536", .attr.sample_period = 65536 } },
	{ "ibs_fetch", HV_AND_IDLE, { .name = "period=65536", .attr.sample_period = 65536 } },
};

static const struct kind *find_kind(const struct sysfs_pmu *pmu)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].pmu, pmu->name))
			return &kinds[i];
	return NULL;
}

unsigned int pmu_ignored_modifiers(const struct sysfs_pmu *pmu)
{
	const struct kind *kind = find_kind(pmu);

	if (kind)
		return kind->ignores;
	return pmu->core ? HV_AND_IDLE : 0;
}

static size_t add_terms(struct candidate *slot, const struct sysfs_pmu *pmu, const char *terms)
{
	*slot = (struct candidate){ .name = terms };
	return sysfs_pmu_encodes(pmu, terms, &slot->attr);
}

size_t pmu_candidates(const struct sysfs_pmu *pmu, struct candidate list[MAX_CANDIDATES])
{
	/* For a box with no alias. 0xff is a fixed counter, and with 0x10 a free-running one. */
	static const char *const guesses[] = { "config=0", "event=0x1", "event=0xff",
					       "event=0xff,umask=0x10" };
	const struct kind *kind = find_kind(pmu);
	size_t count = 0;

	if (kind) {
		list[0] = kind->event;
		list[0].attr.type = pmu->type;
		return 1;
	}
	if (pmu->core) {
		/* Precise sampling takes one of these on every core. */
		count += add_terms(list, pmu, "cpu-cycles");
		count += add_terms(list + count, pmu, "instructions");
		count += add_terms(list + count, pmu, "mem-stores");
		list[count++] = (struct candidate){
			.name = "cycles",
			.attr.type = PERF_TYPE_HARDWARE,
			.attr.config = sysfs_pmu_generic_config(pmu, PERF_COUNT_HW_CPU_CYCLES),
		};
	}
	for (size_t i = 0; i < pmu->aliases.count && count < MAX_CANDIDATES - ARRAY_SIZE(guesses); i++)
		count += add_terms(list + count, pmu, pmu->aliases.entries[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(guesses); i++)
		count += add_terms(list + count, pmu, guesses[i]);
	return count;
}
