/* SPDX-License-Identifier: GPL-2.0 */
/* What an LBR is doing, going by its control registers. */
#ifndef PMUDBG_LBR_STATE_H
#define PMUDBG_LBR_STATE_H

#include "lib/msr.h"

/* The register that filters @pmu's branches, or 0. */
u32 pmudbg_lbr_filter_msr(const struct pmudbg_pmu_info *pmu);

enum pmudbg_lbr_state pmudbg_lbr_state(const struct pmudbg_pmu_info *pmu,
				       const struct pmudbg_reg *regs, size_t count);
const char *pmudbg_lbr_state_name(u32 state);

/* Whether ring 0 is being recorded, so that the path to a read has filled the stack. */
bool pmudbg_lbr_records_reader(const struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *regs,
			       size_t count);

#endif /* PMUDBG_LBR_STATE_H */
