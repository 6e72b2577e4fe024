// SPDX-License-Identifier: GPL-2.0
/*
 * perf detaches a CPU's events for good when it goes offline. New ones cannot
 * be made in a hotplug callback: one with a branch stack flips a static key,
 * which takes the hotplug lock. So the callbacks leave that to a worker.
 */
#include <linux/cpu.h>

#include "kmod/record/record.h"
#include "kmod/record/session.h"

static enum cpuhp_state hotplug_state;

static void follow_cpus(struct work_struct *work)
{
	struct pmudbg_session *session = container_of(work, struct pmudbg_session, hotplug_work);
	unsigned int cpu;

	mutex_lock(&session->lock);
	for_each_cpu(cpu, &session->changed) {
		if (cpumask_test_and_clear_cpu(cpu, &session->changed) && !session->stopped) {
			/* Without a buffer, its samples count as lost. */
			if (cpumask_test_cpu(cpu, &session->request.cpus))
				pmudbg_ring_add_cpu(session->stream.ring, cpu);
			pmudbg_targets_update_cpu(session, cpu);
			session->health.hotplugs++;
		}
	}
	mutex_unlock(&session->lock);
	pmudbg_ring_wake(session->stream.ring);
}

static int note_change(unsigned int cpu, struct hlist_node *node, bool online)
{
	struct pmudbg_session *session = container_of(node, struct pmudbg_session, hotplug);

	assign_bit(cpu, cpumask_bits(&session->online), online);
	/* The worker that clears the bit below must see the one above. */
	smp_mb__before_atomic();
	cpumask_set_cpu(cpu, &session->changed);
	queue_work(system_long_wq, &session->hotplug_work);
	return 0;
}

static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	return note_change(cpu, node, true);
}

static int cpu_goes(unsigned int cpu, struct hlist_node *node)
{
	return note_change(cpu, node, false);
}

int pmudbg_hotplug_watch(struct pmudbg_session *session)
{
	int err;

	INIT_WORK(&session->hotplug_work, follow_cpus);
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &session->hotplug);
	if (err)
		return err;

	cpus_read_lock();
	cpumask_copy(&session->online, cpu_online_mask);
	cpus_read_unlock();
	return 0;
}

void pmudbg_hotplug_unwatch(struct pmudbg_session *session)
{
	if (!hlist_unhashed(&session->hotplug))
		cpuhp_state_remove_instance_nocalls(hotplug_state, &session->hotplug);
	cancel_work_sync(&session->hotplug_work);
}

int pmudbg_record_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "pmudbg/record:online", cpu_came,
					    cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void pmudbg_record_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
