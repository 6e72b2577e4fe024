// SPDX-License-Identifier: GPL-2.0
#include <linux/rculist.h>
#include <linux/slab.h>

#include "kmod/internals/unclaimed.h"
#include "kmod/ring.h"
#include "kmod/trace/catcher.h"
#include "kmod/trace/crash.h"
#include "kmod/trace/watch.h"
#include "lib/msr-table.h"

PMUDBG_ASSERT_RING_RECORD(struct pmudbg_notice);

struct pmudbg_catcher {
	u32 triggers;
	struct cpumask cpus;
	struct pid_namespace *ns;
	struct pmudbg_store *store;
	struct pmudbg_ring *ring;	/* tells a session's reader; NULL for the parameter */
	struct pmudbg_watch *watch;
	struct pmudbg_history *histories;
	struct list_head nmi_entry;
	struct pmudbg_witness witness;
	struct pmudbg_owners owners[][2];	/* each CPU's scratch: outside an NMI, and in one */
};

/* An NMI handler has no argument, so one serves all who wait for an unknown NMI. */
static DEFINE_MUTEX(nmi_lock);
static LIST_HEAD(nmi_catchers);

static u64 fire(struct pmudbg_catcher *catcher, enum pmudbg_trigger trigger)
{
	struct pmudbg_notice *notice;
	u64 id;

	id = pmudbg_store_capture(catcher->store, trigger, &catcher->histories[smp_processor_id()]);
	if (!id || !catcher->ring)
		return id;

	notice = pmudbg_ring_reserve(catcher->ring, sizeof(*notice));
	if (notice) {
		notice->trigger = trigger;
		notice->cpu = smp_processor_id();
		notice->id = id;
		pmudbg_ring_commit(catcher->ring);
	}
	pmudbg_ring_wake(catcher->ring);
	return id;
}

static void on_stuck_pmi(void *data)
{
	struct pmudbg_catcher *catcher = data;

	if (catcher->triggers & BIT(PMUDBG_TRIGGER_STUCK_PMI))
		fire(catcher, PMUDBG_TRIGGER_STUCK_PMI);
}

/* A register that counters share is written to those whose bits change. */
static bool hits_perf(struct pmudbg_catcher *catcher, const struct pmudbg_write *write)
{
	struct pmudbg_owners *owners = &catcher->owners[write->cpu][!!in_nmi()];
	unsigned int slot;
	u64 bits = ~0ULL;

	if (!pmudbg_is_foreign(write) || write->flags & PMUDBG_WRITE_F_FAILED ||
	    pmudbg_msr_is_amd(write->msr) != pmudbg_is_amd(&pmudbg_pmu(write->cpu)->info))
		return false;
	if (write->flags & PMUDBG_WRITE_F_PREVIOUS)
		bits = write->value ^ write->previous;

	pmudbg_find_owners(owners, catcher->ns);
	for_each_set_bit(slot, &owners->held, PMUDBG_SLOTS) {
		const struct pmudbg_owner *owner = &owners->slot[slot];
		struct pmudbg_msr_user user = { slot, owner->flags, owner->extra_msr };

		if (pmudbg_msr_acts_on(write->msr, bits, &user))
			return true;
	}
	return false;
}

static bool on_write(void *data, struct pmudbg_full_write *full)
{
	struct pmudbg_catcher *catcher = data;
	struct pmudbg_history *history = &catcher->histories[full->write.cpu];
	bool foreign = pmudbg_is_foreign(&full->write);
	struct pmudbg_history_slot *slot = pmudbg_history_claim(history, foreign);

	memcpy(&slot->full, full, full->write.size);
	smp_store_release(&slot->site, 0);	/* for an NMI, which reads the site first */
	if (!foreign && pmudbg_history_follow(history, full->write.msr, full->write.value, full->write.previous))
		on_stuck_pmi(catcher);
	if (foreign && pmudbg_is_global_ctrl(full->write.msr))
		history->paused = 0;
	if (full->write.source == PMUDBG_SOURCE_UNKNOWN)
		pmudbg_store_note_unknown(catcher->store);
	if (catcher->triggers & BIT(PMUDBG_TRIGGER_FOREIGN_WRITE) &&
	    hits_perf(catcher, &full->write))
		fire(catcher, PMUDBG_TRIGGER_FOREIGN_WRITE);
	return true;
}

static void on_unknown_nmi(void)
{
	struct pmudbg_catcher *catcher;

	list_for_each_entry_rcu(catcher, &nmi_catchers, nmi_entry)
		if (cpumask_test_cpu(smp_processor_id(), &catcher->cpus))
			fire(catcher, PMUDBG_TRIGGER_UNKNOWN_NMI);
}

static int hook_nmi(struct pmudbg_catcher *catcher)
{
	int err = 0;

	mutex_lock(&nmi_lock);
	if (list_empty(&nmi_catchers))
		err = pmudbg_unclaimed_hook(on_unknown_nmi);
	if (!err)
		list_add_tail_rcu(&catcher->nmi_entry, &nmi_catchers);
	mutex_unlock(&nmi_lock);
	return err;
}

static void unhook_nmi(struct pmudbg_catcher *catcher)
{
	mutex_lock(&nmi_lock);
	list_del_rcu(&catcher->nmi_entry);
	/* Unhooking waits for a grace period too. */
	if (list_empty(&nmi_catchers))
		pmudbg_unclaimed_unhook();
	else
		synchronize_rcu();
	mutex_unlock(&nmi_lock);
}

static const struct pmudbg_history *lend_history(struct pmudbg_witness *witness)
{
	return &container_of(witness, struct pmudbg_catcher, witness)->histories[smp_processor_id()];
}

static u64 keep_lockup(struct pmudbg_witness *witness)
{
	return fire(container_of(witness, struct pmudbg_catcher, witness), PMUDBG_TRIGGER_LOCKUP);
}

struct pmudbg_catcher *pmudbg_catcher_arm(u32 triggers, const struct cpumask *cpus, struct pid_namespace *ns,
					  struct pmudbg_store *store, struct pmudbg_ring *ring,
					  struct netlink_ext_ack *extack)
{
	struct pmudbg_catcher *catcher = kvzalloc(struct_size(catcher, owners, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	struct pmudbg_watch_request request = {
		.cpus = cpus,
		.perf = PMUDBG_PERF_BRIEF,
		.ns = ns,
		.deliver = on_write,
		.stuck_pmi = on_stuck_pmi,
		.data = catcher,
	};
	int err;

	if (!catcher)
		return ERR_PTR(-ENOMEM);

	catcher->triggers = triggers;
	cpumask_copy(&catcher->cpus, cpus);
	catcher->ns = ns;
	catcher->store = store;
	catcher->ring = ring;
	catcher->witness = (struct pmudbg_witness){ triggers, &catcher->cpus, store, lend_history, keep_lockup };

	catcher->histories = kvcalloc(nr_cpu_ids, sizeof(*catcher->histories), GFP_KERNEL_ACCOUNT);
	if (!catcher->histories) {
		err = -ENOMEM;
		goto free;
	}
	request.histories = catcher->histories;
	catcher->watch = pmudbg_watch_start(&request, extack);
	if (IS_ERR(catcher->watch)) {
		err = PTR_ERR(catcher->watch);
		goto free;
	}
	if (triggers & BIT(PMUDBG_TRIGGER_UNKNOWN_NMI)) {
		err = hook_nmi(catcher);
		if (err)
			goto stop;
	}
	if (triggers & PMUDBG_CRASH_TRIGGERS) {
		err = pmudbg_witness_add(&catcher->witness);
		if (err)
			goto unhook;
	}
	return catcher;

unhook:
	if (triggers & BIT(PMUDBG_TRIGGER_UNKNOWN_NMI))
		unhook_nmi(catcher);
stop:
	pmudbg_watch_stop(catcher->watch);
	pmudbg_watch_free(catcher->watch);
free:
	kvfree(catcher->histories);
	kvfree(catcher);
	return ERR_PTR(err);
}

void pmudbg_catcher_disarm(struct pmudbg_catcher *catcher)
{
	if (catcher->triggers & PMUDBG_CRASH_TRIGGERS)
		pmudbg_witness_del(&catcher->witness);
	if (catcher->triggers & BIT(PMUDBG_TRIGGER_UNKNOWN_NMI))
		unhook_nmi(catcher);
	pmudbg_watch_stop(catcher->watch);
	pmudbg_watch_free(catcher->watch);
	kvfree(catcher->histories);
	kvfree(catcher);
}

void pmudbg_catcher_check(struct pmudbg_catcher *catcher)
{
	if (catcher->triggers & BIT(PMUDBG_TRIGGER_FOREIGN_WRITE))
		pmudbg_watch_check(catcher->watch);
}

u32 pmudbg_catcher_gaps(const struct pmudbg_catcher *catcher)
{
	return catcher->witness.gaps;
}
