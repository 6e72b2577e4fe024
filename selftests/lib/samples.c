// SPDX-License-Identifier: GPL-2.0
#include "samples.h"

const struct pmudbg_pmu_info sample_skylake = {
	.vendor = "GenuineIntel", .kind = PMUDBG_PMU_INTEL, .family = 6, .model = 0x5e, .version = 4,
	.general_mask = 0xf, .general_width = 48, .fixed_mask = 0x7, .fixed_width = 48,
	.lbr_kind = PMUDBG_LBR_LEGACY, .lbr_depth = 32, .lbr_format = 5, .lbr_map = PMUDBG_LBR_MAP_HSW,
	.flags = PMUDBG_PMU_F_PEBS | PMUDBG_PMU_F_TSX,
};

const struct pmudbg_pmu_info sample_zen4 = {
	.vendor = "AuthenticAMD", .kind = PMUDBG_PMU_AMD_V2, .family = 0x19, .model = 0x61, .version = 2,
	.general_mask = 0x3f, .general_width = 48,
};

struct pmudbg_reg *set_sample_register(struct cpu_snapshot *cpu, u32 msr, u64 value)
{
	struct pmudbg_reg *reg = (struct pmudbg_reg *)cpu_reg(cpu, msr) ?: array_push(cpu->regs, cpu->nr_regs);

	*reg = (struct pmudbg_reg){ .msr = msr, .value = value };
	return reg;
}

struct cpu_snapshot *add_sample_cpu(struct snapshot *snap, const struct pmudbg_pmu_info *pmu)
{
	static const u32 intel[] = {
		0x38f, 0x38e, 0x390, 0x38d, 0x3f1, 0x1d9, 0x1c8, 0x1c9, 0x186, 0xc1, 0x187, 0xc2, 0x188,
		0xc3, 0x189, 0xc4, 0x309, 0x30a, 0x30b,
	};
	struct cpu_snapshot *cpu = array_push(snap->cpus, snap->nr_cpus);

	*cpu = (struct cpu_snapshot){ .cpu = snap->nr_cpus - 1, .pmu = *pmu, .owners_known = true };
	if (pmudbg_is_amd(pmu)) {
		set_sample_register(cpu, 0xc0000301, 0x3f);
		set_sample_register(cpu, 0xc0000300, 0);
		for (u32 i = 0; i < 12; i++)
			set_sample_register(cpu, 0xc0010200 + i, 0);
	} else {
		for (size_t i = 0; i < ARRAY_SIZE(intel); i++)
			set_sample_register(cpu, intel[i], i ? 0 : 0x70000000f);
	}
	return cpu;
}

void add_sample_process(struct cpu_snapshot *cpu, unsigned int slot, u32 pid, const char *comm)
{
	*array_push(cpu->owners, cpu->nr_owners) = (struct owner){
		.slot = slot, .kind = PMUDBG_OWNER_PROCESS, .pid = pid, .comm = xstrdup(comm),
	};
}
