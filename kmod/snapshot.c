// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "kmod/access.h"
#include "kmod/snapshot.h"

#define PEBS_BASE_ADDRESS	GENMASK_ULL(63, 12)

void pmudbg_snapshot_capture(struct pmudbg_snapshot *snap)
{
	const struct pmudbg_pmu *pmu = pmudbg_pmu(smp_processor_id());

	snap->pmu = pmu->info;
	pmudbg_find_owners(&snap->owners, snap->ns);
	pmudbg_print_debug(pmu, &snap->regs);
	pmudbg_check_owners_counts(&snap->owners);
}

void pmudbg_snapshot_hide_addresses(struct pmudbg_snapshot *snap)
{
	for (unsigned int i = 0; i < snap->regs.count; i++)
		if (snap->regs.reg[i].msr == REG_PEBS_BASE)
			snap->regs.reg[i].value &= ~PEBS_BASE_ADDRESS;
}

static void capture(void *snap)
{
	pmudbg_snapshot_capture(snap);
}

struct pmudbg_snapshot *pmudbg_snapshot_take(unsigned int cpu)
{
	struct pmudbg_snapshot *snap = kzalloc(sizeof(*snap), GFP_KERNEL);
	int err;

	if (!snap)
		return ERR_PTR(-ENOMEM);

	snap->ns = task_active_pid_ns(current);
	err = pmudbg_run_on_cpu(cpu, capture, snap);
	if (err) {
		kfree(snap);
		return ERR_PTR(err);
	}
	if (!pmudbg_may_see_kernel_addresses())
		pmudbg_snapshot_hide_addresses(snap);
	return snap;
}
