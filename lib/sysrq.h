/* SPDX-License-Identifier: GPL-2.0 */
/* Register lines as SysRq-p prints them, for debugfs, dump --sysrq and decode. */
#ifndef PMUDBG_SYSRQ_H
#define PMUDBG_SYSRQ_H

#include "lib/msr.h"

struct pmudbg_sysrq_label {
	u32 msr;
	const char *label;
};

/* Ends with an empty entry. Where vendors share a label, Intel's comes first. */
extern const struct pmudbg_sysrq_label pmudbg_sysrq_labels[];

#define PMUDBG_SYSRQ_LINE_SIZE	(32 + PMUDBG_TITLE_SIZE)

/* One line, without a newline. A register that faulted shows the word "fault". */
void pmudbg_sysrq_line(char line[PMUDBG_SYSRQ_LINE_SIZE], unsigned int cpu,
		       const struct pmudbg_reg *reg);
/* The line before a CPU's registers, which names its PMU. Linux prints none. */
void pmudbg_sysrq_title(char line[PMUDBG_SYSRQ_LINE_SIZE], unsigned int cpu,
			const struct pmudbg_pmu_info *pmu);

#endif /* PMUDBG_SYSRQ_H */
