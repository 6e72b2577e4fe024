// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "kmod/access.h"
#include "kmod/compat.h"
#include "kmod/lbr.h"
#include "kmod/text.h"
#include "lib/branch-filter.h"

bool pmudbg_lbr_rdmsr(struct pmudbg_lbr *lbr, u32 msr, u64 *value)
{
	if (!rdmsrq_safe(msr, value))
		return true;
	lbr->regs.reg[lbr->regs.count++] = (struct pmudbg_reg){ .msr = msr, .faulted = true };
	return false;
}

/* User text is read here, in the IPI, because only here is its task still current. */
static void classify_entries(struct pmudbg_lbr *lbr)
{
	/* Records name no task. Those of a stopped LBR are older than the reader. */
	bool own_task = current != lbr->reader || lbr->state == PMUDBG_LBR_STATE_RECORDING;

	for (unsigned int i = 0; i < lbr->count; i++) {
		struct pmudbg_branch *branch = &lbr->entries[i];

		if (pmudbg_classify_live(branch, own_task) && !pmudbg_is_kernel_address(branch->from))
			lbr->pid = task_tgid_nr_ns(current, lbr->ns);
	}
}

void pmudbg_lbr_capture(struct pmudbg_lbr *lbr)
{
	const struct pmudbg_pmu *pmu = pmudbg_pmu(smp_processor_id());

	lbr->pmu = pmu->info;
	if (pmu->info.lbr_kind != PMUDBG_LBR_NONE)
		pmu->vendor->read_lbr(pmu, lbr);
	lbr->state = pmudbg_lbr_state(&pmu->info, lbr->regs.reg, lbr->regs.count);
	/* Our own reads shift such a stack, and would join halves of different branches. */
	if (pmudbg_lbr_records_reader(&pmu->info, lbr->regs.reg, lbr->regs.count))
		lbr->count = 0;
	classify_entries(lbr);
}

static void capture(void *lbr)
{
	pmudbg_lbr_capture(lbr);
}

struct pmudbg_lbr *pmudbg_lbr_take(unsigned int cpu, u64 filter)
{
	struct pmudbg_lbr *lbr = kzalloc(sizeof(*lbr), GFP_KERNEL);
	int err;

	if (!lbr)
		return ERR_PTR(-ENOMEM);

	lbr->reader = current;
	lbr->ns = task_active_pid_ns(current);
	lbr->hide_kernel = !pmudbg_may_see_kernel_addresses();
	err = pmudbg_run_on_cpu(cpu, capture, lbr);
	if (err) {
		kfree(lbr);
		return ERR_PTR(err);
	}
	lbr->count = pmudbg_br_filter_apply(filter, lbr->entries, lbr->count);
	return lbr;
}

bool pmudbg_lbr_hides(const struct pmudbg_lbr *lbr, u64 address)
{
	return lbr->hide_kernel && pmudbg_is_kernel_address(address);
}
