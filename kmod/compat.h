/* SPDX-License-Identifier: GPL-2.0 */
/* The module is written for mainline. Every difference in older kernels is here. */
#ifndef PMUDBG_COMPAT_H
#define PMUDBG_COMPAT_H

#include <linux/perf_event.h>
#include <linux/version.h>
#include <net/genetlink.h>
#include <asm/msr.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "pmudbg needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_X86_64) || !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_NET)
#error "pmudbg needs an x86-64 kernel with CONFIG_PERF_EVENTS and CONFIG_NET"
#endif
#ifndef CONFIG_RING_BUFFER
#error "pmudbg needs the kernel's ring buffer: enable CONFIG_FTRACE with any tracer or events"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define rdmsrq_safe rdmsrl_safe
#else
#include <asm/cpuid/api.h>
#endif

static inline struct nlattr **pmudbg_dump_attrs(struct netlink_callback *cb)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
	return genl_dumpit_info(cb)->attrs;
#else
	return genl_info_dump(cb)->attrs;
#endif
}

/*
 * The CPU-wide and task contexts that hold @pmu's events on this CPU; either
 * may be NULL. False on a kernel whose layout has not been checked: the
 * members are in a public header, but they are perf's private business.
 */
static inline bool pmudbg_perf_contexts(struct pmu *pmu, struct perf_event_context *contexts[2])
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	struct perf_cpu_context *cpuctx = this_cpu_ptr(pmu->pmu_cpu_context);

	contexts[0] = &cpuctx->ctx;
	contexts[1] = cpuctx->task_ctx;
	return true;
#elif LINUX_VERSION_CODE < KERNEL_VERSION(6, 19, 0)
	/* 6.15 put a pointer where the context was, and stable kernels took that change. */
	void *slot = this_cpu_ptr((__force char __percpu *)pmu->cpu_pmu_context);
	struct perf_cpu_pmu_context *cpc =
		sizeof(*pmu->cpu_pmu_context) == sizeof(void *) ? *(void **)slot : slot;

	contexts[0] = READ_ONCE(cpc->epc.ctx);
	contexts[1] = cpc->task_epc ? READ_ONCE(cpc->task_epc->ctx) : NULL;
	return true;
#else
	return false;
#endif
}

#endif /* PMUDBG_COMPAT_H */
