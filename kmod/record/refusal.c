// SPDX-License-Identifier: GPL-2.0
/* perf refuses with a bare errno. These find the cause. */
#include <linux/cpu.h>

#include "kmod/pmu.h"
#include "kmod/record/session.h"
#include "lib/branch-filter.h"

/* Core types differ in their counters, but not in whether they have a PMU or an LBR. */
static struct pmudbg_pmu_info any_pmu(void)
{
	struct pmudbg_pmu_info pmu;

	cpus_read_lock();
	pmu = pmudbg_pmu(cpumask_first(cpu_online_mask))->info;
	cpus_read_unlock();
	return pmu;
}

static const char *why_no_lbr(const struct pmudbg_pmu_info *pmu)
{
	bool guest = pmu->flags & PMUDBG_PMU_F_HYPERVISOR;

	if (pmu->kind == PMUDBG_PMU_NONE)
		return guest ? "there is no LBR, because the hypervisor gives this guest no PMU" :
			       "there is no LBR, because this CPU has no PMU";
	if (pmu->flags & PMUDBG_PMU_F_LBR_HIDDEN)
		return "the hypervisor hides this CPU's LBR from the guest";
	if (pmu->lbr_kind == PMUDBG_LBR_NONE)
		return guest ? "this CPU has no LBR, or the hypervisor hides it" :
			       "this CPU has no LBR";
	if (pmu->lbr_kind == PMUDBG_LBR_AMD_BRS && !IS_ENABLED(CONFIG_PERF_EVENTS_AMD_BRS))
		return "this CPU has BRS, not LBR, and the kernel lacks CONFIG_PERF_EVENTS_AMD_BRS";
	return NULL;
}

const char *pmudbg_check_branches(const struct pmudbg_request *request, enum pmudbg_lbr_map *map)
{
	struct pmudbg_pmu_info pmu = any_pmu();
	const char *problem = why_no_lbr(&pmu);
	struct pmudbg_br_filter_plan plan;

	if (problem)
		return problem;
	if (request->attrs[0].type == PERF_TYPE_SOFTWARE)
		return "a software event has no branch stack; sample a hardware event such as cycles";

	*map = pmu.lbr_map;
	return pmudbg_br_filter_plan(*map, request->branch_filter, &plan);
}

static const char *why_not_ibs(const struct pmudbg_request *request, int err)
{
	const struct perf_event_attr *attr = &request->attrs[0];

	if (request->branch_filter)
		return "IBS, which takes AMD's precise events, has no branch stack";
	if (attr->precise_ip && err != -EINVAL)
		return "IBS samples only cycles, r076 and r0c1 precisely, with at most pp";
	if (attr->exclude_host || attr->exclude_guest || attr->exclude_idle)
		return "IBS cannot leave out the host, guests or idle time; drop G, H and I";
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv)
		return "IBS takes u and k only as ibs_op/swfilt/u, on a kernel that has that term";
	return "IBS refuses these terms, or a period this short";
}

static const char *why_unsupported(const struct pmudbg_request *request, int err)
{
	const struct perf_event_attr *attr = &request->attrs[0];
	struct pmudbg_pmu_info pmu = any_pmu();

	if (attr->type == PERF_TYPE_SOFTWARE)
		return "the kernel has no such software event";
	if (pmu.kind == PMUDBG_PMU_NONE)
		return "there is no PMU, so only software events such as cpu-clock can be sampled";
	if (pmudbg_uses_ibs(attr) && (attr->precise_ip || err != -ENOENT))
		return why_not_ibs(request, err);
	if (request->branch_filter && pmu.lbr_kind == PMUDBG_LBR_AMD_BRS)
		return "this CPU has BRS, not LBR: it needs -e branch-brs, and -c above 16";
	if (err == -ENOENT)
		return "perf has no such event on these CPUs";
	if (attr->precise_ip)
		return "the PMU cannot sample this event at this level of precision";
	if (request->branch_filter && err == -EOPNOTSUPP)
		return "perf's driver did not take this CPU's LBR, or lacks this branch filter";
	if (err == -EOPNOTSUPP)
		return "this event's PMU counts, but cannot interrupt to take samples";
	return "the PMU refuses this event with these modifiers or this period";
}

const char *pmudbg_explain_errno(const struct pmudbg_request *request, int err)
{
	switch (err) {
	case -ENOMEM:
		return NULL;
	case -ESRCH:
		return "no such process is alive in this pid namespace";
	case -ENXIO:
		return "none of the CPUs is online";
	case -EPROTOTYPE:
		return "tracepoints, probes and breakpoints cannot be sampled";
	case -EBUSY:
		return "the counters or the LBR are reserved, perhaps by Intel PT or BTS";
	case -ENODATA:
		return "mem-loads needs mem-loads-aux in its group here; use perf mem record";
	case -EACCES:
	case -EPERM:
		return "perf_event_paranoid or a security module forbids this event";
	default:
		return why_unsupported(request, err);
	}
}
