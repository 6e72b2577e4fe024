// SPDX-License-Identifier: GPL-2.0
#include "kmod/compat.h"
#include "kmod/owner.h"

/* One for each core type. They are built in and never go away. */
static struct pmu *core_pmus[4] __ro_after_init;
static unsigned int nr_core_pmus __ro_after_init;
static bool core_pmus_known __ro_after_init;

struct walk {
	struct pmudbg_owners *owners;
	struct pid_namespace *ns;
};

static void claim(struct walk *walk, unsigned int slot, const struct pmudbg_active_event *event)
{
	struct pmudbg_owner *owner = &walk->owners->slot[slot];
	struct task_struct *task = event->owner;

	__set_bit(slot, &walk->owners->held);
	*owner = (struct pmudbg_owner){
		.kind = event->in_kernel ? PMUDBG_OWNER_KERNEL : PMUDBG_OWNER_PROCESS,
		.flags = (event->attr->pinned ? PMUDBG_OWNER_F_PINNED : 0) |
			 (event->per_task ? PMUDBG_OWNER_F_PER_TASK : 0) |
			 (event->attr->sample_period ? PMUDBG_OWNER_F_SAMPLING : 0) |
			 (event->attr->freq ? PMUDBG_OWNER_F_FREQ : 0) |
			 (event->stopped ? PMUDBG_OWNER_F_STOPPED : 0) |
			 (event->attr->exclude_host ? PMUDBG_OWNER_F_GUEST : 0) |
			 (task || event->in_kernel ? 0 : PMUDBG_OWNER_F_EXITED),
		.period = event->period,
	};

	if (event->in_kernel) {
		owner->handler = event->handler;
	} else if (task) {
		owner->pid = task_tgid_nr_ns(task, walk->ns);
		strscpy(owner->comm, READ_ONCE(task->group_leader)->comm, sizeof(owner->comm));
	}
}

static void claim_slots(const struct pmudbg_active_event *event, void *arg)
{
	struct walk *walk = arg;

	/* The indexes from BTS up name no counter. */
	if (event->index >= 0 && event->index < INTEL_PMC_IDX_FIXED_BTS)
		claim(walk, event->index, event);
	/* Events may share the LBR, but one that lends it to a guest displaces them. */
	if (event->index == INTEL_PMC_IDX_FIXED_VLBR ||
	    (event->attr->branch_sample_type && !test_bit(PMUDBG_SLOT_LBR, &walk->owners->held)))
		claim(walk, PMUDBG_SLOT_LBR, event);
}

void pmudbg_find_owners(struct pmudbg_owners *owners, struct pid_namespace *ns)
{
	struct walk walk = { .owners = owners, .ns = ns };

	owners->known = core_pmus_known;
	if (!owners->known)
		return;

	rcu_read_lock();
	for (unsigned int i = 0; i < nr_core_pmus; i++)
		pmudbg_visit_active(core_pmus[i], claim_slots, &walk);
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
		const struct bus_type *bus = pmudbg_perf_bus(event);

		/* 6.1 does not take it as const. */
		core_pmus_known = bus && !bus_for_each_dev((void *)bus, NULL, NULL, collect_core_pmu);
		perf_event_release_kernel(event);
	}
	if (!core_pmus_known)
		pr_info("perf's PMUs were not found, so counters' owners will be unknown\n");
	return 0;
}
