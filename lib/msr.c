// SPDX-License-Identifier: GPL-2.0
#include "lib/msr.h"

enum layout { LAYOUT_V1, LAYOUT_V6, LAYOUT_K7, LAYOUT_AMD, LAYOUT_FULL_WIDTH };

static const struct bank {
	u32 base;
	u8 stride, count;
} banks[][PMUDBG_ROLE_OTHER] = {
	[LAYOUT_V1] = {
		{ REG_EVTSEL, 1, PMUDBG_MAX_LEGACY_GENERAL },
		{ REG_PMC, 1, PMUDBG_MAX_LEGACY_GENERAL },
		{ REG_FIXED_CTR, 1, PMUDBG_MAX_FIXED },
	},
	[LAYOUT_V6] = {
		{ REG_V6_EVTSEL, 4, PMUDBG_MAX_GENERAL },
		{ REG_V6_PMC, 4, PMUDBG_MAX_GENERAL },
		{ REG_V6_FIXED_CTR, 4, PMUDBG_MAX_FIXED },
	},
	[LAYOUT_K7] = { { REG_K7_EVTSEL, 1, 4 }, { REG_K7_PMC, 1, 4 } },
	[LAYOUT_AMD] = { { REG_AMD_EVTSEL, 2, 16 }, { REG_AMD_PMC, 2, 16 } },
	[LAYOUT_FULL_WIDTH] = {
		[PMUDBG_ROLE_COUNTER] = { REG_PMC_FULL_WIDTH, 1, PMUDBG_MAX_LEGACY_GENERAL },
	},
};

static enum layout layout_of(const struct pmudbg_pmu_info *pmu)
{
	if (pmudbg_is_amd(pmu))
		return pmu->kind == PMUDBG_PMU_AMD_LEGACY ? LAYOUT_K7 : LAYOUT_AMD;
	return pmu->version >= 6 ? LAYOUT_V6 : LAYOUT_V1;
}

u32 pmudbg_counter_msr(const struct pmudbg_pmu_info *pmu, enum pmudbg_reg_role role,
		       unsigned int index)
{
	const struct bank *bank = &banks[layout_of(pmu)][role];

	return bank->base + bank->stride * index;
}

enum pmudbg_reg_role pmudbg_msr_role(u32 msr, unsigned int *index)
{
	for (size_t layout = 0; layout < ARRAY_SIZE(banks); layout++) {
		for (enum pmudbg_reg_role role = 0; role < PMUDBG_ROLE_OTHER; role++) {
			const struct bank *bank = &banks[layout][role];
			u32 offset = msr - bank->base;

			if (offset < (u32)bank->stride * bank->count && !(offset % bank->stride)) {
				*index = offset / bank->stride;
				return role;
			}
		}
	}
	return PMUDBG_ROLE_OTHER;
}

const u64 *pmudbg_reg_value(const struct pmudbg_reg *regs, size_t count, u32 msr)
{
	for (size_t i = 0; i < count; i++)
		if (regs[i].msr == msr)
			return regs[i].faulted ? NULL : &regs[i].value;
	return NULL;
}
