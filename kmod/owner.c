// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>
#include <linux/rculist.h>

#include "kmod/compat.h"
#include "kmod/owner.h"

/* perf's owner of an event that the kernel created. */
#define KERNEL_OWNER	((struct task_struct *)-1L)

/* One for each core type. They are built in and never go away. */
static struct pmu *core_pmus[4] __ro_after_init;
static unsigned int nr_core_pmus __ro_after_init;
static bool core_pmus_known __ro_after_init;

static void describe(struct pmudbg_owner *owner, struct perf_event *event,
		     struct pid_namespace *ns)
{
	struct task_struct *task = READ_ONCE((event->parent ?: event)->owner);

	*owner = (struct pmudbg_owner){
		.kind = task == KERNEL_OWNER ? PMUDBG_OWNER_KERNEL : PMUDBG_OWNER_PROCESS,
		.flags = (event->attr.pinned ? PMUDBG_OWNER_F_PINNED : 0) |
			 (event->attach_state & PERF_ATTACH_TASK ? PMUDBG_OWNER_F_PER_TASK : 0) |
			 (is_sampling_event(event) ? PMUDBG_OWNER_F_SAMPLING : 0) |
			 (event->attr.freq ? PMUDBG_OWNER_F_FREQ : 0) |
			 (event->hw.state & PERF_HES_STOPPED ? PMUDBG_OWNER_F_STOPPED : 0) |
			 (event->attr.exclude_host ? PMUDBG_OWNER_F_GUEST : 0) |
			 (task ? 0 : PMUDBG_OWNER_F_EXITED),
		.period = is_sampling_event(event) ? event->hw.sample_period : 0,
	};

	if (task == KERNEL_OWNER) {
		owner->handler = READ_ONCE(event->overflow_handler);
	} else if (task) {
		owner->pid = task_tgid_nr_ns(task, ns);
		strscpy(owner->comm, READ_ONCE(task->group_leader)->comm, sizeof(owner->comm));
	}
}

static void claim(struct pmudbg_owners *owners, unsigned int slot, struct perf_event *event,
		  struct pid_namespace *ns)
{
	__set_bit(slot, &owners->held);
	describe(&owners->slot[slot], event, ns);
}

static void walk_context(struct pmudbg_owners *owners, struct perf_event_context *ctx,
			 struct pmu *pmu, struct pid_namespace *ns)
{
	struct perf_event *event;

	list_for_each_entry_rcu(event, &ctx->event_list, event_entry) {
		/* An event stays active here, and so alive, while interrupts are off. */
		if (event->pmu != pmu || READ_ONCE(event->oncpu) != smp_processor_id() ||
		    READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE)
			continue;

		/* The indexes from BTS up name no counter. */
		if (event->hw.idx >= 0 && event->hw.idx < INTEL_PMC_IDX_FIXED_BTS)
			claim(owners, event->hw.idx, event, ns);
		/* Events may share the LBR, but one that lends it to a guest displaces them. */
		if (event->hw.idx == INTEL_PMC_IDX_FIXED_VLBR ||
		    (event->attr.branch_sample_type && !test_bit(PMUDBG_SLOT_LBR, &owners->held)))
			claim(owners, PMUDBG_SLOT_LBR, event, ns);
	}
}

void pmudbg_find_owners(struct pmudbg_owners *owners, struct pid_namespace *ns)
{
	struct perf_event_context *contexts[2];

	owners->known = core_pmus_known;
	rcu_read_lock();
	for (unsigned int i = 0; i < nr_core_pmus && owners->known; i++) {
		owners->known = pmudbg_perf_contexts(core_pmus[i], contexts);
		for (unsigned int j = 0; j < ARRAY_SIZE(contexts) && owners->known; j++)
			if (contexts[j])
				walk_context(owners, contexts[j], core_pmus[i], ns);
	}
	rcu_read_unlock();
}

void pmudbg_owner_handler(const struct pmudbg_owner *owner, char name[PMUDBG_SYMBOL_SIZE])
{
	scnprintf(name, PMUDBG_SYMBOL_SIZE, "%ps", owner->handler);
	/* Without a symbol, that printed the address. */
	if (str_has_prefix(name, "0x"))
		strscpy(name, "unknown", PMUDBG_SYMBOL_SIZE);
}

bool pmudbg_perf_found_no_pmu(void)
{
	return core_pmus_known && !nr_core_pmus;
}

/* By name, since IBS shares the hardware context and leaves hw.idx at 0. */
static int __init collect_core_pmu(struct device *dev, void *unused)
{
	if (strcmp(dev_name(dev), "cpu") && !str_has_prefix(dev_name(dev), "cpu_"))
		return 0;
	if (nr_core_pmus == ARRAY_SIZE(core_pmus))
		return -ENOSPC;
	core_pmus[nr_core_pmus++] = dev_get_drvdata(dev);
	return 0;
}

/*
 * perf exports neither its PMUs nor their bus, but any event leads to both.
 * A software event is used because even a disabled hardware one writes MSRs.
 */
int __init pmudbg_owner_init(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (event == ERR_PTR(-ENOMEM))
		return -ENOMEM;
	if (!IS_ERR(event)) {
		struct device *dev = event->pmu->dev;

		core_pmus_known = dev && dev_get_drvdata(dev) == event->pmu &&
				  !bus_for_each_dev(dev->bus, NULL, NULL, collect_core_pmu);
		perf_event_release_kernel(event);
	}
	if (!core_pmus_known)
		pr_info("perf's PMUs were not found, so counters' owners will be unknown\n");
	return 0;
}
