/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file to audit for a new kernel. The module is written for mainline, and
 * here is every difference in older kernels, and every use of what perf keeps
 * in its public header for its own purposes.
 */
#ifndef PMUDBG_COMPAT_H
#define PMUDBG_COMPAT_H

#include <linux/device.h>
#include <linux/perf_event.h>
#include <linux/rculist.h>
#include <linux/version.h>
#include <net/genetlink.h>
#include <asm/msr.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "pmudbg needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_X86_64) || !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_NET)
#error "pmudbg needs an x86-64 kernel with CONFIG_PERF_EVENTS and CONFIG_NET"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define rdmsrq_safe rdmsrl_safe
#else
#include <asm/cpuid/api.h>
#endif

/* Where interrupts of the kernel enter it if FRED has replaced the IDT; otherwise 0. */
static inline u64 pmudbg_fred_kernel_entry(void)
{
#ifdef CONFIG_X86_FRED
	u64 config;

	if (cpu_feature_enabled(X86_FEATURE_FRED) && !rdmsrq_safe(MSR_IA32_FRED_CONFIG, &config))
		return (config & PAGE_MASK) + 256;
#endif
	return 0;
}

/* Netlink */

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define genl_split_ops genl_ops
#endif

static inline struct nlattr **pmudbg_dump_attrs(struct netlink_callback *cb)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
	return genl_dumpit_info(cb)->attrs;
#else
	return genl_info_dump(cb)->attrs;
#endif
}

/* What a session needs of its own events. Without these the module does not build. */

/* The event that was opened, which @event may have inherited. */
static inline struct perf_event *pmudbg_event_original(struct perf_event *event)
{
	return event->parent ?: event;
}

static inline u64 pmudbg_event_id(struct perf_event *event)
{
	return pmudbg_event_original(event)->id;
}

static inline void *pmudbg_event_context(const struct perf_event *event)
{
	return event->overflow_handler_context;
}

static inline bool pmudbg_event_throttled(const struct perf_event *event)
{
	/* perf's MAX_INTERRUPTS */
	return event->hw.interrupts == ~0ULL;
}

/* is_software_event() would miss kprobes: 6.1 marks no kernel counter so. */
static inline bool pmudbg_event_is_software(const struct perf_event *event)
{
	return event->pmu->task_ctx_nr == perf_sw_context;
}

/* Whether @event or one that inherited it has lost the hardware for good. May sleep. */
static inline bool pmudbg_event_in_error(struct perf_event *event)
{
	bool error = READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
	struct perf_event *child;

	/* There may be very many children, and only pinned ones give up. */
	if (!event->attr.pinned)
		return error;
	mutex_lock(&event->child_mutex);
	list_for_each_entry(child, &event->child_list, child_list)
		error |= READ_ONCE(child->state) == PERF_EVENT_STATE_ERROR;
	mutex_unlock(&event->child_mutex);
	return error;
}

/* A sample's latencies, with 0 for those that the driver leaves as they were on its stack. */
static inline u64 pmudbg_sample_weight(const struct perf_sample_data *data)
{
	union perf_sample_weight weight = data->weight;

	if (boot_cpu_has(X86_FEATURE_IBS)) {
		weight.var3_w = 0;
	} else if (LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)) {
		weight.var3_w = 0;
		/* The instruction's latency came with the same cores as that LBR. */
		if (!boot_cpu_has(X86_FEATURE_ARCH_LBR))
			weight.var2_w = 0;
	}
	return weight.full;
}

/* The one question to security modules that is exported: may the caller profile the kernel? */
static inline int pmudbg_perf_allow_kernel(struct perf_event_attr *attr)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
	return 0;
#else
	/* It lost its argument in 6.15, and stable kernels took that change. */
	void *allow = perf_allow_kernel;

	if (__same_type(perf_allow_kernel, int (void)))
		return ((int (*)(void))allow)();
	return ((int (*)(struct perf_event_attr *))allow)(attr);
#endif
}

/*
 * The walk through other people's events. Kbuild compiles this file once with
 * PMUDBG_HAVE_PERF_WALK, and keeps that only if the kernel has every member
 * with the type that is expected. Otherwise owners are unknown, and say so.
 */

/* An event that is on this CPU's hardware. */
struct pmudbg_active_event {
	const struct perf_event_attr *attr;
	int index;			/* its counter, as a bit of the global control register */
	bool in_kernel;			/* a kernel counter */
	struct task_struct *owner;	/* otherwise its opener, unless that has exited */
	perf_overflow_handler_t handler;
	bool per_task, stopped;
	u64 period;
};

#ifdef PMUDBG_HAVE_PERF_WALK

#define pmudbg_expect_member(type, member, member_type) \
	static_assert(__same_type(typeof_member(type, member), member_type))

pmudbg_expect_member(struct perf_event, owner, struct task_struct *);
pmudbg_expect_member(struct perf_event, parent, struct perf_event *);
pmudbg_expect_member(struct perf_event, pmu, struct pmu *);
pmudbg_expect_member(struct perf_event, oncpu, int);
pmudbg_expect_member(struct perf_event, state, enum perf_event_state);
pmudbg_expect_member(struct perf_event, event_entry, struct list_head);
pmudbg_expect_member(struct perf_event, hw.idx, int);
pmudbg_expect_member(struct perf_event_context, event_list, struct list_head);
pmudbg_expect_member(struct pmu, dev, struct device *);

/* The bus whose devices have the PMUs as their drvdata, or NULL. */
static inline const struct bus_type *pmudbg_perf_bus(const struct perf_event *event)
{
	struct device *dev = event->pmu->dev;

	return dev && dev_get_drvdata(dev) == event->pmu ? dev->bus : NULL;
}

/* The CPU-wide and task contexts that hold @pmu's events on this CPU; either may be NULL. */
static inline void pmudbg_perf_contexts(struct pmu *pmu, struct perf_event_context *contexts[2])
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	struct perf_cpu_context *cpuctx = this_cpu_ptr(pmu->pmu_cpu_context);

	contexts[0] = &cpuctx->ctx;
	contexts[1] = cpuctx->task_ctx;
#else
	/* 6.15 put a pointer where the context was, and stable kernels took that change. */
	struct perf_cpu_pmu_context *cpc =
		_Generic(this_cpu_ptr(pmu->cpu_pmu_context),
			 struct perf_cpu_pmu_context **: *this_cpu_ptr(pmu->cpu_pmu_context),
			 struct perf_cpu_pmu_context *: this_cpu_ptr(pmu->cpu_pmu_context));

	pmudbg_expect_member(struct perf_cpu_pmu_context, epc.ctx, struct perf_event_context *);

	contexts[0] = READ_ONCE(cpc->epc.ctx);
	contexts[1] = cpc->task_epc ? READ_ONCE(cpc->task_epc->ctx) : NULL;
#endif
}

static inline struct pmudbg_active_event pmudbg_describe_active(struct perf_event *event)
{
	struct task_struct *owner = READ_ONCE(pmudbg_event_original(event)->owner);
	/* perf's TASK_TOMBSTONE */
	bool in_kernel = owner == (void *)-1L;

	return (struct pmudbg_active_event){
		.attr = &event->attr,
		.index = event->hw.idx,
		.in_kernel = in_kernel,
		.owner = in_kernel ? NULL : owner,
		.handler = READ_ONCE(event->overflow_handler),
		.per_task = event->attach_state & PERF_ATTACH_TASK,
		.stopped = event->hw.state & PERF_HES_STOPPED,
		.period = is_sampling_event(event) ? event->hw.sample_period : 0,
	};
}

/* Needs rcu_read_lock(), and interrupts off: that keeps an active event active, and so alive. */
static inline void
pmudbg_visit_active(struct pmu *pmu, void (*visit)(const struct pmudbg_active_event *, void *),
		    void *arg)
{
	struct perf_event_context *contexts[2];
	struct pmudbg_active_event active;
	struct perf_event *event;

	pmudbg_perf_contexts(pmu, contexts);
	for (unsigned int i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (!contexts[i])
			continue;
		list_for_each_entry_rcu(event, &contexts[i]->event_list, event_entry) {
			if (event->pmu != pmu || READ_ONCE(event->oncpu) != smp_processor_id() ||
			    READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE)
				continue;
			active = pmudbg_describe_active(event);
			visit(&active, arg);
		}
	}
}

#else /* PMUDBG_HAVE_PERF_WALK */

static inline const struct bus_type *pmudbg_perf_bus(const struct perf_event *event)
{
	return NULL;
}

static inline void
pmudbg_visit_active(struct pmu *pmu, void (*visit)(const struct pmudbg_active_event *, void *),
		    void *arg)
{
}

#endif /* PMUDBG_HAVE_PERF_WALK */

#endif /* PMUDBG_COMPAT_H */
