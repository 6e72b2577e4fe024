// SPDX-License-Identifier: GPL-2.0
#include "input/guess.h"
#include "input/infer.h"
#include "lib/sysrq.h"
#include "snapshot/counters.h"

static bool model_fits(const struct draft *draft, const struct census *census)
{
	const struct pmudbg_pmu_info *model = &draft->model.pmu;

	if (draft->titled)
		return pmudbg_is_amd(model) ? pmudbg_is_amd(&draft->cpu.pmu) :
					      model->kind == draft->cpu.pmu.kind;
	return !pmudbg_is_amd(model) || !surely_intel(&draft->cpu, census);
}

static void drop_unfit_model(struct draft *draft, bool fits, struct snapshot *about)
{
	if (draft->model.name && !fits) {
		assume(about, "The model %s was left aside where the registers are another vendor's.",
		       draft->model.name);
		draft->model.name = NULL;
	}
}

static void identify(struct draft *draft, const struct census *census)
{
	struct pmudbg_pmu_info *pmu = &draft->cpu.pmu, titled = *pmu;

	if (draft->model.name) {
		*pmu = draft->model.pmu;
		if (draft->titled) {
			pmu->kind = titled.kind;
			pmu->version = titled.version;
		}
	} else if (!draft->titled) {
		guess_pmu(&draft->cpu, census);
	}

	/* The counters that were printed must each have an address. */
	if (pmu->kind == PMUDBG_PMU_AMD_LEGACY && census->general_mask > AMD_LEGACY_MASK)
		pmu->kind = PMUDBG_PMU_AMD_CORE;
	if (!pmudbg_is_amd(pmu) && pmu->kind != PMUDBG_PMU_UNSUPPORTED &&
	    census->general_mask >> PMUDBG_MAX_LEGACY_GENERAL)
		pmu->version = max(pmu->version, 6U);
}

static u32 amd_address(u32 msr)
{
	const char *label = NULL;

	for (const struct pmudbg_sysrq_label *known = pmudbg_sysrq_labels; known->label; known++) {
		if (label && !strcmp(known->label, label))
			return known->msr;
		if (known->msr == msr)
			label = known->label;
	}
	return msr;
}

static void place_registers(struct draft *draft)
{
	struct cpu_snapshot *cpu = &draft->cpu;
	bool amd = pmudbg_is_amd(&cpu->pmu);
	size_t kept = 0;

	draft->false_zeros = amd && cpu_reg(cpu, REG_FIXED_CTRL);
	for (size_t i = 0; i < cpu->nr_regs; i++) {
		struct pmudbg_reg reg = cpu->regs[i];
		unsigned int index;
		enum pmudbg_reg_role role = pmudbg_msr_role(reg.msr, &index);

		if (draft->false_zeros && reg.msr >= REG_FIXED_CTRL &&
		    reg.msr <= REG_GLOBAL_OVF_CTRL)
			continue;
		if (role != PMUDBG_ROLE_OTHER)
			reg.msr = pmudbg_counter_msr(&cpu->pmu, role, index);
		else if (amd)
			reg.msr = amd_address(reg.msr);
		cpu->regs[kept++] = reg;
	}
	cpu->nr_regs = kept;
}

static void find_features(struct cpu_snapshot *cpu)
{
	struct pmudbg_pmu_info *pmu = &cpu->pmu;
	const u64 *depth = cpu_value(cpu, REG_LBR_DEPTH), *debugctl = cpu_value(cpu, REG_DEBUGCTL);

	pmu->flags |= (cpu_reg(cpu, REG_PEBS_ENABLE) ? PMUDBG_PMU_F_PEBS : 0) |
		      (cpu_reg(cpu, REG_IBS_CTL) ? PMUDBG_PMU_F_IBS : 0);
	if (pmu->lbr_kind != PMUDBG_LBR_NONE)
		return;

	if (cpu_reg(cpu, REG_LBR_CTL)) {
		pmu->lbr_kind = PMUDBG_LBR_ARCH;
		pmu->lbr_map = PMUDBG_LBR_MAP_ARCH;
		pmu->lbr_depth = depth ? min(*depth, (u64)PMUDBG_MAX_LBR) : 0;
	} else if (cpu_reg(cpu, REG_AMD_DEBUG_EXTN)) {
		pmu->lbr_kind = pmu->version ? PMUDBG_LBR_AMD_V2 : PMUDBG_LBR_AMD_BRS;
		pmu->lbr_map = pmu->version ? PMUDBG_LBR_MAP_AMD : PMUDBG_LBR_MAP_NONE;
		pmu->lbr_depth = 16;
	} else if (pmu->kind == PMUDBG_PMU_INTEL &&
		   (cpu_reg(cpu, REG_LBR_TOS) || (debugctl && *debugctl & DEBUGCTL_LBR_ON))) {
		pmu->lbr_kind = PMUDBG_LBR_LEGACY;
	}
}

/* Intel's handler clears the global control, which perf never leaves at 0 while events run. */
static void find_occasion(struct draft *draft, struct snapshot *about)
{
	struct cpu_snapshot *cpu = &draft->cpu;

	if (draft->occasion == OCCASION_STUCK) {
		cpu->in_handler = !cpu_reg(cpu, REG_GLOBAL_CTRL) ||
				  reads_zero(cpu, REG_GLOBAL_CTRL);
	} else if (draft->occasion == OCCASION_UNKNOWN && cpu->active &&
		   reads_zero(cpu, REG_GLOBAL_CTRL)) {
		cpu->in_handler = true;
		assume(about, "A dump with active events and a global control of 0 is taken to be the interrupt handler's, after \"irq loop stuck\". If it is SysRq-p's, keep the \"Show Regs\" line above it.");
	}
}

static void state_identity(const struct draft *draft, struct snapshot *about)
{
	const struct pmudbg_pmu_info *pmu = &draft->cpu.pmu;
	char title[PMUDBG_TITLE_SIZE];

	pmudbg_pmu_title(pmu, title, sizeof(title));
	if (draft->model.name)
		assume(about, "The CPU model is taken to be %s.", draft->model.name);
	else if (pmu->general_mask)
		assume(about, "The log does not name the CPU. Going by its lines, the PMU is %s%s, with %u-bit counters. Give --model to name the events.",
		       title, !draft->titled && pmu->kind == PMUDBG_PMU_INTEL ? " or later" : "",
		       pmu->general_width);
	if (draft->false_zeros)
		assume(about, "On AMD, SysRq-p's ctrl, status, overflow and fixed lines are false zeros, from Intel registers that fault. They were left out, and AMD's own global control is assumed to let enabled counters count.");
}

void infer_dump(struct draft *draft, struct snapshot *about)
{
	struct cpu_snapshot *cpu = &draft->cpu;
	struct census census = take_census(cpu);
	const u64 *fixed_ctrl = cpu_value(cpu, REG_FIXED_CTRL);

	/* A paste may end before the fixed counters that its first lines show to be in use. */
	if (fixed_ctrl && !census.fixed_mask && *fixed_ctrl) {
		census.fixed_mask = fixed_in_use(*fixed_ctrl);
		assume(about, "A dump ends early. The counters that it does not reach are not known.");
	}
	drop_unfit_model(draft, model_fits(draft, &census), about);
	identify(draft, &census);
	if (draft->cpu.pmu.kind == PMUDBG_PMU_UNSUPPORTED) {
		cpu->nr_regs = 0;
		return;
	}
	size_counters(&cpu->pmu, &census);
	place_registers(draft);
	find_features(cpu);
	find_occasion(draft, about);
	state_identity(draft, about);
}

void infer_register(struct draft *draft, struct snapshot *about)
{
	struct pmudbg_pmu_info *pmu = &draft->cpu.pmu;
	const struct pmudbg_reg *reg = draft->cpu.regs;
	unsigned int index;

	guess_from_register(pmu, reg);
	drop_unfit_model(draft, reg->msr == REG_DEBUGCTL ||
			 pmudbg_is_amd(&draft->model.pmu) == pmudbg_is_amd(pmu), about);
	if (draft->model.name) {
		u32 kind = pmu->kind;

		*pmu = draft->model.pmu;
		pmu->kind = pmudbg_is_amd(pmu) && reg->msr != REG_DEBUGCTL ? kind : pmu->kind;
		assume(about, "The CPU model is taken to be %s.", draft->model.name);
	} else {
		assume(about, "The CPU is not named, so whatever the value uses is assumed to exist. Give --model to check that, and to name events.");
	}
	/* Counters are looked for at the addresses of their version. */
	if (!pmudbg_is_amd(pmu) && pmudbg_msr_role(reg->msr, &index) != PMUDBG_ROLE_OTHER)
		pmu->version = reg->msr >= REG_V6_PMC ? 6 : min(pmu->version, 5U);
}
