// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "input/guess.h"
#include "input/message.h"
#include "input/models.h"
#include "snapshot/event-tables.h"

void set_kind(struct pmudbg_pmu_info *pmu, enum pmudbg_pmu_kind kind)
{
	pmu->kind = kind;
	snprintf(pmu->vendor, sizeof(pmu->vendor), "%s",
		 pmudbg_is_amd(pmu) ? PMUDBG_VENDOR_AMD : kind == PMUDBG_PMU_INTEL ? PMUDBG_VENDOR_INTEL :
		 kind == PMUDBG_PMU_ZHAOXIN ? PMUDBG_VENDOR_ZHAOXIN : "");
}

static bool has_title(const struct pmudbg_pmu_info *pmu, const char *title)
{
	char own[PMUDBG_TITLE_SIZE];

	pmudbg_pmu_title(pmu, own, sizeof(own));
	return !strcasecmp(own, title);
}

bool parse_title(const char *title, struct pmudbg_pmu_info *pmu)
{
	static const struct pmudbg_pmu_info variants[] = {
		{},
		{ .flags = PMUDBG_PMU_F_HYPERVISOR },
		{ .family = 0xf },
		{ .vendor = PMUDBG_VENDOR_HYGON },
	};
	const char *version = strrchr(title, ' ');

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		for (u32 kind = 0; kind <= PMUDBG_PMU_GENERIC; kind++) {
			struct pmudbg_pmu_info guess = variants[i];

			guess.kind = kind;
			if (!*guess.vendor)
				set_kind(&guess, kind);
			if (version && version[1])
				guess.version = (u8)strtoul(version + 2, NULL, 10);
			if (has_title(&guess, title)) {
				guess.version = kind == PMUDBG_PMU_AMD_V2 ? 2 : guess.version;
				*pmu = guess;
				return true;
			}
		}
	}
	return false;
}

struct counters_seen see_counters(const struct cpu_snapshot *cpu)
{
	struct counters_seen seen = {};

	for (size_t i = 0; i < cpu->nr_regs; i++) {
		const struct pmudbg_reg *reg = &cpu->regs[i];
		unsigned int index;
		enum pmudbg_reg_role role = pmudbg_msr_role(reg->msr, &index);

		if (role == PMUDBG_ROLE_OTHER)
			continue;
		*(role == PMUDBG_ROLE_FIXED_COUNTER ? &seen.fixed_mask : &seen.general_mask) |=
			BIT(index);
		if (role != PMUDBG_ROLE_FIXED_COUNTER)
			seen.halves ^= BIT(index);
		if (role != PMUDBG_ROLE_SELECTOR) {
			seen.wide |= reg->value >> 40 != 0;
		} else {
			seen.amd_cycles |= (u16)reg->value == AMD_CYCLES;
			seen.intel_cycles |= (u16)reg->value == INTEL_CYCLES;
		}
	}
	return seen;
}

bool reads_zero(const struct cpu_snapshot *cpu, u32 msr)
{
	const u64 *value = cpu_value(cpu, msr);

	return value && !*value;
}

bool surely_intel(const struct cpu_snapshot *cpu, const struct counters_seen *seen)
{
	return seen->fixed_mask || cpu_reg(cpu, REG_PEBS_ENABLE);
}

static enum pmudbg_pmu_kind guess_kind(const struct cpu_snapshot *cpu, const struct counters_seen *seen)
{
	bool globals = cpu_reg(cpu, REG_GLOBAL_CTRL), six = seen->general_mask == AMD_CORE_MASK;
	/* Were there global registers, they would stand just before these lines. */
	bool whole = cpu->has_active || cpu_reg(cpu, REG_DEBUGCTL);

	if (surely_intel(cpu, seen))
		return PMUDBG_PMU_INTEL;
	if (cpu_reg(cpu, REG_FIXED_CTRL))
		return (six || seen->amd_cycles) && reads_zero(cpu, REG_GLOBAL_CTRL) &&
		       reads_zero(cpu, REG_FIXED_CTRL) ? PMUDBG_PMU_AMD_V2 : PMUDBG_PMU_INTEL;
	if (globals)
		return six || seen->amd_cycles || cpu_reg(cpu, REG_AMD_DEBUG_EXTN) ?
		       PMUDBG_PMU_AMD_V2 : PMUDBG_PMU_INTEL;
	if (hweight64(seen->general_mask) == P4_COUNTERS)
		return PMUDBG_PMU_UNSUPPORTED;
	if (seen->intel_cycles)
		return PMUDBG_PMU_INTEL;
	if (seen->general_mask == AMD_LEGACY_MASK && (whole || seen->amd_cycles))
		return PMUDBG_PMU_AMD_LEGACY;
	return six || seen->amd_cycles ? PMUDBG_PMU_AMD_CORE : PMUDBG_PMU_INTEL;
}

/* The lowest version of Intel's that has all that the dump shows. */
static u32 guess_version(const struct cpu_snapshot *cpu, const struct counters_seen *seen)
{
	const u64 *status = cpu_value(cpu, REG_GLOBAL_STATUS);

	if (seen->fixed_mask > 0x7 || seen->general_mask == 0x3f || cpu_reg(cpu, REG_LBR_CTL))
		return seen->general_mask > 0xff || seen->fixed_mask > 0xf ? 6 : 5;
	if (cpu_reg(cpu, REG_GLOBAL_INUSE) ||
	    (status && *status & (STATUS_LBR_FROZEN | STATUS_COUNTERS_FROZEN)))
		return 4;
	if (!status && !seen->fixed_mask && !cpu_reg(cpu, REG_GLOBAL_CTRL))
		return 1;
	return seen->general_mask > 0x3 ? 3 : 2;
}

void guess_pmu(struct cpu_snapshot *cpu, const struct counters_seen *seen)
{
	set_kind(&cpu->pmu, guess_kind(cpu, seen));
	if (cpu->pmu.kind == PMUDBG_PMU_INTEL)
		cpu->pmu.version = guess_version(cpu, seen);
	else if (cpu->pmu.kind == PMUDBG_PMU_AMD_V2)
		cpu->pmu.version = 2;
}

void size_counters(struct pmudbg_pmu_info *pmu, const struct counters_seen *seen)
{
	pmu->general_mask = seen->general_mask;
	pmu->fixed_mask = seen->fixed_mask;
	/* Intel's parts with two counters have 40 bits, and before v2 may read junk above them. */
	if (!pmu->general_width)
		pmu->general_width = pmu->kind == PMUDBG_PMU_INTEL && seen->general_mask <= 0x3 &&
				     (!seen->wide || pmu->version < 2) ? 40 : 48;
	pmu->fixed_width = pmu->fixed_mask ? pmu->general_width : 0;
}

u32 fixed_in_use(u64 fixed_ctrl)
{
	u32 mask = 0;

	for (unsigned int i = 0; i < 8; i++)
		if (fixed_ctrl >> 4 * i & 0xf)
			mask |= BIT(i);
	return mask;
}

static enum pmudbg_pmu_kind kind_by_address(u32 msr)
{
	if (msr >= REG_K7_EVTSEL && msr < REG_AMD_EVTSEL)
		return PMUDBG_PMU_AMD_LEGACY;
	if (msr >= REG_AMD_LBR_SELECT && msr <= REG_AMD_STATUS_SET)
		return PMUDBG_PMU_AMD_V2;
	return msr >= REG_AMD_EVTSEL ? PMUDBG_PMU_AMD_CORE : PMUDBG_PMU_INTEL;
}

void guess_from_register(struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg)
{
	struct counters_seen seen =
		see_counters(&(struct cpu_snapshot){ .regs = (void *)reg, .nr_regs = 1 });
	bool global = reg->msr >= REG_GLOBAL_STATUS && reg->msr <= REG_GLOBAL_INUSE;

	set_kind(pmu, kind_by_address(reg->msr));
	pmu->general_width = 48;
	if (global || reg->msr == REG_PEBS_ENABLE)
		seen.general_mask = (u32)reg->value;
	if (global)
		seen.fixed_mask = (u16)(reg->value >> PMUDBG_SLOT_FIXED) |
				    (reg->value & BIT_ULL(48) ? PMUDBG_FIXED_TOPDOWN : 0);
	if (reg->msr == REG_FIXED_CTRL)
		seen.fixed_mask = fixed_in_use(reg->value);
	if (pmu->kind == PMUDBG_PMU_AMD_V2)
		seen.general_mask = AMD_CORE_MASK;
	size_counters(pmu, &seen);

	if (pmudbg_is_amd(pmu)) {
		pmu->version = pmu->kind == PMUDBG_PMU_AMD_V2 ? 2 : 0;
		return;
	}
	for (pmu->version = 2; pmu->version < 5; pmu->version++)
		if (undefined_bits(pmu, reg) == undefined_bits(NULL, reg))
			break;
}
