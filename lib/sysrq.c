// SPDX-License-Identifier: GPL-2.0
#include "lib/sysrq.h"

#define LINE	"CPU#%u: %-11s %s"

const struct pmudbg_sysrq_label pmudbg_sysrq_labels[] = {
	/* Linux's own. */
	{ REG_GLOBAL_CTRL,	 "ctrl" },
	{ REG_GLOBAL_STATUS,	 "status" },
	{ REG_GLOBAL_OVF_CTRL,	 "overflow" },
	{ REG_FIXED_CTRL,	 "fixed" },
	{ REG_PEBS_ENABLE,	 "pebs" },
	{ REG_DEBUGCTL,		 "debugctl" },
	/* Registers that it leaves out. */
	{ REG_GLOBAL_INUSE,	 "inuse" },
	{ REG_PERF_CAPABILITIES, "perfcap" },
	{ REG_PEBS_DATA_CFG,	 "pebscfg" },
	{ REG_PEBS_BASE,	 "pebsbase" },
	{ REG_PEBS_INDEX,	 "pebsindex" },
	{ REG_PEBS_LD_LAT,	 "ldlat" },
	{ REG_PEBS_FRONTEND,	 "frontend" },
	{ REG_OFFCORE_RSP,	 "offcore0" },
	{ REG_OFFCORE_RSP + 1,	 "offcore1" },
	{ REG_OMR,		 "omr0" },
	{ REG_OMR + 1,		 "omr1" },
	{ REG_OMR + 2,		 "omr2" },
	{ REG_OMR + 3,		 "omr3" },
	{ REG_SNOOP_RSP,	 "snoop0" },
	{ REG_SNOOP_RSP + 1,	 "snoop1" },
	{ REG_PERF_METRICS,	 "metrics" },
	{ REG_TSX_FORCE_ABORT,	 "tsxabort" },
	{ REG_LBR_SELECT,	 "lbrselect" },
	{ REG_LBR_TOS,		 "lbrtos" },
	{ REG_LBR_CTL,		 "lbrctl" },
	{ REG_LBR_DEPTH,	 "lbrdepth" },
	{ REG_AMD_GLOBAL_CTRL,	 "ctrl" },
	{ REG_AMD_GLOBAL_STATUS, "status" },
	{ REG_AMD_DEBUG_EXTN,	 "debugextn" },
	{ REG_AMD_LBR_SELECT,	 "lbrselect" },
	{ REG_IBS_CTL,		 "ibsctl" },
	{ REG_IBS_FETCH_CTL,	 "ibsfetch" },
	{ REG_IBS_OP_CTL,	 "ibsop" },
	{ REG_IBS_FETCH_CTL2,	 "ibsfetch2" },
	{ REG_IBS_OP_CTL2,	 "ibsop2" },
	{}
};

static void format_config_label(char *buf, size_t size, u32 msr, unsigned int slot)
{
	snprintf(buf, size, "%5s-PMC%u %s: ", slot < PMUDBG_SLOT_FIXED ? "gen" : "fixed",
		 slot % PMUDBG_SLOT_FIXED, msr == pmudbg_cfg_b_msr(slot) ? "cfgb" : "cfgc");
}

static void format_label(char *buf, size_t size, u32 msr)
{
	const struct pmudbg_sysrq_label *known = pmudbg_sysrq_labels;
	unsigned int index;

	if (pmudbg_msr_is_config(msr, &index)) {
		format_config_label(buf, size, msr, index);
		return;
	}

	switch (pmudbg_msr_role(msr, &index)) {
	case PMUDBG_ROLE_SELECTOR:
		snprintf(buf, size, "  gen-PMC%u ctrl: ", index);
		return;
	case PMUDBG_ROLE_COUNTER:
		snprintf(buf, size, "  gen-PMC%u count:", index);
		return;
	case PMUDBG_ROLE_FIXED_COUNTER:
		snprintf(buf, size, "fixed-PMC%u count:", index);
		return;
	case PMUDBG_ROLE_OTHER:
		break;
	}

	while (known->label && known->msr != msr)
		known++;
	if (known->label)
		snprintf(buf, size, "%s:", known->label);
	else
		snprintf(buf, size, "0x%x:", msr);
}

void pmudbg_sysrq_line(char line[PMUDBG_SYSRQ_LINE_SIZE], unsigned int cpu,
		       const struct pmudbg_reg *reg)
{
	char label[28], value[17] = "fault";

	format_label(label, sizeof(label), reg->msr);
	if (!reg->faulted)
		snprintf(value, sizeof(value), "%016llx", reg->value);
	snprintf(line, PMUDBG_SYSRQ_LINE_SIZE, LINE, cpu, label, value);
}

void pmudbg_sysrq_title(char line[PMUDBG_SYSRQ_LINE_SIZE], unsigned int cpu,
			const struct pmudbg_pmu_info *pmu)
{
	char title[PMUDBG_TITLE_SIZE];

	pmudbg_pmu_title(pmu, title, sizeof(title));
	snprintf(line, PMUDBG_SYSRQ_LINE_SIZE, LINE, cpu, "pmu:", title);
}
