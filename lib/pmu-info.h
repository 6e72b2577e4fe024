/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU's PMU is, and the words for it that debugfs and the tool share. */
#ifndef PMUDBG_PMU_INFO_H
#define PMUDBG_PMU_INFO_H

#include <linux/pmudbg.h>

#include "lib/base.h"

#define PMUDBG_MAX_GENERAL	32
#define PMUDBG_MAX_FIXED	16
#define PMUDBG_MAX_LBR		64
#define PMUDBG_SLOTS		64

/* In fixed_mask: the counter of top-down slots, which the metrics are fractions of. */
#define PMUDBG_FIXED_TOPDOWN	BIT(3)

#define PMUDBG_VENDOR_INTEL	"GenuineIntel"
#define PMUDBG_VENDOR_AMD	"AuthenticAMD"
#define PMUDBG_VENDOR_HYGON	"HygonGenuine"
#define PMUDBG_VENDOR_ZHAOXIN	"CentaurHauls"

/* The top byte of core_id. */
#define PMUDBG_CORE_ATOM	0x20
#define PMUDBG_CORE_BIG		0x40

/* The members are those of the PMUDBG_A_PMU nest. */
struct pmudbg_pmu_info {
	char vendor[16];
	u32 kind;
	u32 family, model, stepping;
	u32 core_id;
	u32 version;
	u32 flags;
	u32 general_mask, general_width;
	u32 fixed_mask, fixed_width;
	u32 lbr_kind, lbr_depth, lbr_format, lbr_map;
	u32 unavailable;
};

static inline u32 pmudbg_core_type(const struct pmudbg_pmu_info *pmu)
{
	return pmu->core_id >> 24;
}

/* Every counter, as BIT_ULL(slot). */
static inline u64 pmudbg_counter_slots(const struct pmudbg_pmu_info *pmu)
{
	return pmu->general_mask | (u64)pmu->fixed_mask << PMUDBG_SLOT_FIXED;
}

static inline bool pmudbg_is_amd(const struct pmudbg_pmu_info *pmu)
{
	return pmu->kind >= PMUDBG_PMU_AMD_LEGACY && pmu->kind <= PMUDBG_PMU_AMD_V2;
}

/* A phrase such as "Intel perfmon v4", or why there is nothing to show. */
void pmudbg_pmu_title(const struct pmudbg_pmu_info *pmu, char *buf, size_t size);
#define PMUDBG_TITLE_SIZE	80

#endif /* PMUDBG_PMU_INFO_H */
