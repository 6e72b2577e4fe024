/* SPDX-License-Identifier: GPL-2.0 */
/* From the registers that a log shows to the PMU that must have printed them. */
#ifndef PMUDBG_INPUT_GUESS_H
#define PMUDBG_INPUT_GUESS_H

#include "snapshot/snapshot.h"

#define AMD_LEGACY_MASK	0xf

/* What the counters' own lines show. */
struct census {
	u32 general_mask, fixed_mask;
	bool wide;		/* a count has more than 40 bits */
	bool amd_cycles, intel_cycles;
};

struct census take_census(const struct cpu_snapshot *cpu);
bool surely_intel(const struct cpu_snapshot *cpu, const struct census *census);
/* False if @msr is missing, or faulted. */
bool reads_zero(const struct cpu_snapshot *cpu, u32 msr);
/* The mask of the fixed counters that have a bit set in their control register. */
u32 fixed_in_use(u64 fixed_ctrl);

/* Sets the vendor, the kind and the version. */
void guess_pmu(struct cpu_snapshot *cpu, const struct census *census);
/* Sets the masks, and the widths and the core type where they are not known. */
void size_counters(struct pmudbg_pmu_info *pmu, const struct census *census);
/* The least PMU that has @reg and the bits of its value. */
void guess_from_register(struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg);

/* Reads the words of pmudbg_pmu_title() back. */
bool parse_title(const char *title, struct pmudbg_pmu_info *pmu);

#endif /* PMUDBG_INPUT_GUESS_H */
