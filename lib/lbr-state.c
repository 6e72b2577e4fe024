// SPDX-License-Identifier: GPL-2.0
#include "lib/branch-filter.h"
#include "lib/lbr-state.h"

u32 pmudbg_lbr_filter_msr(const struct pmudbg_pmu_info *pmu)
{
	switch (pmu->lbr_map) {
	case PMUDBG_LBR_MAP_NONE:
		return 0;
	case PMUDBG_LBR_MAP_ARCH:
		return REG_LBR_CTL;
	case PMUDBG_LBR_MAP_AMD:
		return REG_AMD_LBR_SELECT;
	default:
		return REG_LBR_SELECT;
	}
}

enum pmudbg_lbr_state pmudbg_lbr_state(const struct pmudbg_pmu_info *pmu,
				       const struct pmudbg_reg *regs, size_t count)
{
	static const struct {
		u32 control, status;
		u64 on;
	} kinds[] = {
		[PMUDBG_LBR_LEGACY]  = { REG_DEBUGCTL, REG_GLOBAL_STATUS, DEBUGCTL_LBR_ON },
		[PMUDBG_LBR_ARCH]    = { REG_LBR_CTL, REG_GLOBAL_STATUS, LBR_CTL_ON },
		[PMUDBG_LBR_AMD_V2]  = { REG_AMD_DEBUG_EXTN, REG_AMD_GLOBAL_STATUS,
					 DEBUG_EXTN_LBR_ON },
		[PMUDBG_LBR_AMD_BRS] = { REG_AMD_DEBUG_EXTN, 0, DEBUG_EXTN_BRS_ON },
	};
	const u64 *control, *status;

	if (pmu->lbr_kind == PMUDBG_LBR_NONE || pmu->lbr_kind >= ARRAY_SIZE(kinds))
		return pmu->flags & PMUDBG_PMU_F_LBR_HIDDEN ? PMUDBG_LBR_STATE_HIDDEN :
							      PMUDBG_LBR_STATE_ABSENT;

	control = pmudbg_reg_value(regs, count, kinds[pmu->lbr_kind].control);
	status = pmudbg_reg_value(regs, count, kinds[pmu->lbr_kind].status);
	/* Only a hypervisor takes away a register that the part has. */
	if (!control)
		return PMUDBG_LBR_STATE_HIDDEN;
	if (*control & kinds[pmu->lbr_kind].on)
		return status && *status & STATUS_LBR_FROZEN ? PMUDBG_LBR_STATE_FROZEN :
							       PMUDBG_LBR_STATE_RECORDING;
	/* Before v4 a freeze clears the enable bit, whereas perf clears both bits. */
	if (pmu->lbr_kind == PMUDBG_LBR_LEGACY && pmu->version < 4 &&
	    *control & DEBUGCTL_FREEZE_LBR)
		return PMUDBG_LBR_STATE_FROZEN;
	return PMUDBG_LBR_STATE_OFF;
}

bool pmudbg_lbr_records_reader(const struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *regs,
			       size_t count)
{
	const u64 *value = pmudbg_reg_value(regs, count, pmudbg_lbr_filter_msr(pmu));
	u64 filter = PMUDBG_BR_FILTER_ALL;

	if (value)
		pmudbg_br_filter_from_register(pmu->lbr_map, *value, &filter);
	/* BRS runs for 16 branches after an overflow, not all the time. */
	return pmudbg_lbr_state(pmu, regs, count) == PMUDBG_LBR_STATE_RECORDING &&
	       pmu->lbr_kind != PMUDBG_LBR_AMD_BRS && filter & PERF_SAMPLE_BRANCH_KERNEL;
}

const char *pmudbg_lbr_state_name(u32 state)
{
	static const char *const names[] = {
		[PMUDBG_LBR_STATE_ABSENT]    = "absent",
		[PMUDBG_LBR_STATE_HIDDEN]    = "hidden",
		[PMUDBG_LBR_STATE_OFF]	     = "off",
		[PMUDBG_LBR_STATE_RECORDING] = "recording",
		[PMUDBG_LBR_STATE_FROZEN]    = "frozen",
	};

	return state < ARRAY_SIZE(names) ? names[state] : "unknown";
}
