/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's one-line complaints about the PMU. */
#ifndef PMUDBG_INPUT_MESSAGE_H
#define PMUDBG_INPUT_MESSAGE_H

#include "snapshot/snapshot.h"

enum message_kind {
	MESSAGE_NONE,
	MESSAGE_READ_FAULT,
	MESSAGE_WRITE_FAULT,	/* the register's value is the one that it refused */
	MESSAGE_BOOT_TEST,
	MESSAGE_FIRMWARE,
	MESSAGE_RESERVED,
	MESSAGE_INACTIVE,
	/* These name no register. */
	MESSAGE_NO_PMU,
	MESSAGE_RESET,
};

/* As in JSON: "write-fault". */
const char *message_name(enum message_kind kind);
/* What the message means, given the CPU with the one register that it names. */
char *message_meaning(enum message_kind kind, const struct cpu_snapshot *cpu);

/* The bits of @reg that are reserved, or that @pmu does not have. */
u64 undefined_bits(const struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg);

#endif /* PMUDBG_INPUT_MESSAGE_H */
