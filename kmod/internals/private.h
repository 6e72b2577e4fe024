/* SPDX-License-Identifier: GPL-2.0 */
/* Members and habits that the kernel keeps for itself, without which the module does not build. */
#ifndef PMUDBG_INTERNALS_PRIVATE_H
#define PMUDBG_INTERNALS_PRIVATE_H

#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <asm/nmi.h>

/* A list of perf's that is longer than this is taken to be damaged. */
#define PMUDBG_LIST_LIMIT	(1U << 22)

/*
 * Intel's PMI handler acknowledges the status once in each round of its loop. After
 * this many it gives up, warns the first time, and wipes the PMU.
 */
#define PMUDBG_STUCK_ROUNDS	101

static inline bool pmudbg_is_mapped(const void *start, size_t size)
{
	char byte;

	return !copy_from_kernel_nofault(&byte, start, 1) && !copy_from_kernel_nofault(&byte, start + size - 1, 1);
}

/* A kernel may be dying of perf's own lists, and a fault of ours could cost the crash dump. */
#define pmudbg_may_follow(pointer) (likely(!oops_in_progress) || pmudbg_is_mapped(pointer, sizeof(*(pointer))))

/* For __register_nmi_handler(), which fails only for a record that is registered already. */
#define PMUDBG_NMI_ACTION(self, func, how, suffix) \
	{ .list = LIST_HEAD_INIT((self).list), .handler = func, .flags = how, .name = KBUILD_MODNAME suffix }

/* Tracepoints */

struct pmudbg_tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static inline void pmudbg_match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct pmudbg_tracepoint_search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* For those that are not exported. NULL if the kernel has no such one. */
static inline struct tracepoint *pmudbg_find_tracepoint(const char *name)
{
	struct pmudbg_tracepoint_search search = { name };

	for_each_kernel_tracepoint(pmudbg_match_tracepoint, &search);
	return search.found;
}

/* The events of a session */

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
	unsigned int left = PMUDBG_LIST_LIMIT;
	struct perf_event *child;

	/* There may be very many children, and only pinned ones give up. */
	if (!event->attr.pinned)
		return error;
	mutex_lock(&event->child_mutex);
	list_for_each_entry(child, &event->child_list, child_list) {
		error |= READ_ONCE(child->state) == PERF_EVENT_STATE_ERROR;
		if (error || !--left)
			break;
	}
	mutex_unlock(&event->child_mutex);
	return error;
}

/* Tasks */

static inline u32 pmudbg_task_migrations(const struct task_struct *task)
{
	return READ_ONCE(task->se.nr_migrations);
}

static inline u64 pmudbg_task_runtime(const struct task_struct *task)
{
	return READ_ONCE(task->se.sum_exec_runtime);
}

/* Under PROVE_RCU_LIST, for_each_thread() names a lock that is not exported. */
#define pmudbg_for_each_thread(process, thread) \
	list_for_each_entry_rcu(thread, &(process)->signal->thread_head, thread_node)

/* Only KVM has these notifiers, while a thread runs a vCPU. */
static inline bool pmudbg_in_vcpu_thread(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return in_task() && !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

/*
 * Whether kptr_restrict lets the current task see kernel addresses. Neither the sysctl
 * nor its test is exported, but %pK prints zeros when they say no. Process context only.
 */
static inline bool pmudbg_may_see_kernel_addresses(void)
{
	char text[2 * sizeof(void *) + 1];

	scnprintf(text, sizeof(text), "%pK", text);
	return text[strspn(text, "0")];
}

#endif /* PMUDBG_INTERNALS_PRIVATE_H */
