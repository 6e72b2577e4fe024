/* SPDX-License-Identifier: GPL-2.0 */
/* From the registers that a log shows to the PMU that must have printed them. */
#ifndef PMUDBG_INPUT_GUESS_H
#define PMUDBG_INPUT_GUESS_H

#include "snapshot/snapshot.h"

#define AMD_LEGACY_MASK	0xf
#define AMD_CORE_MASK	0x3f
#define P4_COUNTERS	18

/* What the counters' own lines show. */
struct counters_seen {
	u32 general_mask, fixed_mask;
	u32 halves;		/* general counters with a selector or a count, but not both */
	bool wide;		/* a count has more than 40 bits */
	bool amd_cycles, intel_cycles;
};

struct counters_seen see_counters(const struct cpu_snapshot *cpu);
bool surely_intel(const struct cpu_snapshot *cpu, const struct counters_seen *seen);
/* False if @msr is missing, or faulted. */
bool reads_zero(const struct cpu_snapshot *cpu, u32 msr);
/* The mask of the fixed counters that have a bit set in their control register. */
u32 fixed_in_use(u64 fixed_ctrl);

/* And the vendor that goes with it. */
void set_kind(struct pmudbg_pmu_info *pmu, enum pmudbg_pmu_kind kind);
/* Sets the vendor, the kind and the version. */
void guess_pmu(struct cpu_snapshot *cpu, const struct counters_seen *seen);
/* Sets the masks, and the widths and the core type where they are not known. */
void size_counters(struct pmudbg_pmu_info *pmu, const struct counters_seen *seen);
/* The least PMU that has @reg and the bits of its value. */
void guess_from_register(struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg);

/* Reads the words of pmudbg_pmu_title() back. */
bool parse_title(const char *title, struct pmudbg_pmu_info *pmu);

#endif /* PMUDBG_INPUT_GUESS_H */
