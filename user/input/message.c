// SPDX-License-Identifier: GPL-2.0
#include "input/message.h"
#include "snapshot/registers.h"

/* In the global control: the slots counter, and the metrics that are fractions of it. */
#define TOPDOWN_BITS	(BIT_ULL(PMUDBG_SLOT_FIXED + 3) | BIT_ULL(48))

static const struct {
	const char *name, *meaning;
} kinds[] = {
	[MESSAGE_READ_FAULT] = { "read-fault",
		"faulted when the kernel read it, and the kernel went on with 0." },
	[MESSAGE_WRITE_FAULT] = { "write-fault",
		"faulted when the kernel wrote it, and kept its old value." },
	[MESSAGE_BOOT_TEST] = { "boot-test",
		"faulted, or lost what was written to it, in perf's test at boot." },
	[MESSAGE_FIRMWARE] = { "firmware",
		"had a counter enabled before perf started. The kernel names only the last such register." },
	[MESSAGE_RESERVED] = { "reserved-status",
		"had reserved bits set at an overflow interrupt." },
	[MESSAGE_INACTIVE] = { "inactive-overflow",
		"showed an overflow on a counter that perf had not started." },
};

const char *message_name(enum message_kind kind)
{
	return kinds[kind].name;
}

u64 undefined_bits(const struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg)
{
	struct field fields[MAX_FIELDS];
	size_t count = reg->value ? register_fields(pmu, reg->msr, reg->value, fields) : 0;
	u64 bits = 0;

	for (size_t i = 0; i < count; i++)
		if (fields[i].absent)
			bits |= fields[i].mask & reg->value;
	return bits;
}

static char *write_cause(const struct cpu_snapshot *cpu)
{
	const struct pmudbg_reg *reg = cpu->regs;
	u64 undefined = undefined_bits(&cpu->pmu, reg);
	bool guessing = reg->msr == REG_GLOBAL_CTRL && !cpu->pmu.family;
	u64 topdown = guessing ? reg->value & TOPDOWN_BITS : 0;
	char *names = register_format(NULL, reg->msr, undefined ?: topdown), *text;

	if (undefined)
		text = xasprintf(" The value sets bits that this CPU does not have: %s.", names);
	else if (topdown)
		text = xasprintf(" The likely cause is %s, which only big cores from Ice Lake on have: E-cores, as in Alder Lake-N, and many guests lack them.",
				 names);
	else
		text = xstrdup(" The CPU, or its hypervisor, lacks the register or a bit of the value.");
	free(names);
	return text;
}

char *message_meaning(enum message_kind kind, const struct cpu_snapshot *cpu)
{
	char *cause = kind == MESSAGE_WRITE_FAULT ? write_cause(cpu) : NULL, *text;
	char name[NAME_SIZE];

	register_name(cpu->regs->msr, name);
	text = xasprintf("%s (0x%x) %s%s", name, cpu->regs->msr, kinds[kind].meaning, cause ?: "");
	free(cause);
	return text;
}
