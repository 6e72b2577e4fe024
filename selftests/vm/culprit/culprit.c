// SPDX-License-Identifier: GPL-2.0
/*
 * A driver that writes an MSR behind perf's back, makes CPUs stop answering, or crashes.
 * It does what "do" says as it loads, and whenever that parameter is written again.
 */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/io.h>
#include <linux/irq_work.h>
#include <linux/jump_label.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>
#include <asm/apic.h>
#include <asm/msr.h>
#include <asm/nmi.h>

#include "call.h"

#ifndef HAVE_WRMSRQ
#define wrmsrq_safe		wrmsrl_safe
#define wrmsrq_safe_on_cpu	wrmsrl_safe_on_cpu
#define wrmsrq			wrmsrl
#endif

/* The VM's watchdog, which QEMU answers with an NMI. This value lets it expire at once. */
#define IB700_START	0x443
#define IB700_NOW	15

#define BRIDGE_BAR	0x48
#define UNUSED_MMIO	0xfed10000

static unsigned int msr, cpu, count = 1;
static unsigned long long value, nanoseconds;
module_param(msr, uint, 0600);
module_param(value, ullong, 0600);
module_param(cpu, uint, 0600);
module_param(count, uint, 0600);
module_param(nanoseconds, ullong, 0400);

enum action { NOTHING, HERE, REMOTE, INTERRUPT, NMI, SPIN, LOCK, KEEP, BRIDGE, OOPS, CORRUPT, HANG, POKE, PATCH };
static const char * const action_names[] = {
	"nothing", "here", "remote", "interrupt", "nmi", "spin", "lock", "keep", "bridge", "oops", "corrupt",
	"hang", "poke", "patch"
};
static enum action first_action;
static bool loaded;

/* With this, "here" is a write that ends its function. */
static bool last;
module_param(last, bool, 0600);

static noinline void culprit_write_last(void)
{
	wrmsrq(msr, value);
}

/* With this it plays a watchdog's driver, which claims the NMIs that nobody else wants. */
static bool claim;
static unsigned int claims;
module_param(claim, bool, 0400);
module_param(claims, uint, 0400);

static int culprit_claim(unsigned int type, struct pt_regs *regs)
{
	claims++;
	return NMI_HANDLED;
}

/* Each uses the result, so that its frame is not lost to a tail call. */
static noinline void culprit_write(void)
{
	if (wrmsrq_safe(msr, value))
		pr_debug("the write failed\n");
}

static noinline void culprit_ask(void)
{
	if (wrmsrq_safe_on_cpu(cpu, msr, value))
		pr_debug("the remote write failed\n");
}

static void culprit_interrupt(struct irq_work *work)
{
	culprit_write();
}

/* CPUs spin with interrupts off until this is cleared. */
static bool stuck;
module_param(stuck, bool, 0600);
/* The model's PMIs need a tick, so a CPU that spins has to ask for them. */
static bool pmis;
module_param(pmis, bool, 0600);
static DEFINE_PER_CPU(call_single_data_t, spin_calls);
static struct perf_event *spin_event;
static atomic_t spinning;

static void take_pmi(void)
{
	unsigned long call = MODEL_CALL_SKID;

	mdelay(50);
	asm volatile("int %1" : "+a" (call) : "i" (MODEL_VECTOR), "D" ((long)MODEL_THIS_CPU) : "rdx", "memory");
}

static void culprit_spin(void *lock)
{
	if (lock)
		raw_spin_lock((raw_spinlock_t *)lock);
	atomic_inc(&spinning);
	while (READ_ONCE(stuck)) {
		cpu_relax();
		if (READ_ONCE(pmis))
			take_pmi();
	}
	if (lock)
		raw_spin_unlock((raw_spinlock_t *)lock);
	atomic_dec(&spinning);
}

/* With @locked, the CPU holds the lock of its perf events meanwhile. */
static void start_spin(bool locked)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = PERF_COUNT_HW_BRANCH_MISSES, .disabled = 1,
	};
	int before = atomic_read(&spinning);

	if (locked && !spin_event)
		spin_event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (WARN_ON(IS_ERR(spin_event)))
		return;

	WRITE_ONCE(stuck, true);
	INIT_CSD(per_cpu_ptr(&spin_calls, cpu), culprit_spin, locked ? &spin_event->ctx->lock : NULL);
	if (WARN_ON(smp_call_function_single_async(cpu, per_cpu_ptr(&spin_calls, cpu))))
		return;
	while (atomic_read(&spinning) == before)
		cpu_relax();
}

static bool hangs;
module_param(hangs, bool, 0400);
static int hang_cpu = -1;

static int culprit_hang(unsigned int type, struct pt_regs *regs)
{
	if (cmpxchg(&hang_cpu, smp_processor_id(), -1) != smp_processor_id())
		return NMI_DONE;
	culprit_spin(NULL);
	return NMI_HANDLED;
}

/* The CPU spins inside an NMI, and so takes no other. */
static void start_hang(void)
{
	WRITE_ONCE(stuck, true);
	WRITE_ONCE(hang_cpu, cpu);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	while (!atomic_read(&spinning))
		cpu_relax();
}

/* The caller's descriptor "value" stays open until the machine ends. */
static void keep_file(void)
{
	static struct file *kept[64];
	static unsigned int nr_kept;

	if (WARN_ON(nr_kept == ARRAY_SIZE(kept)))
		return;
	WRITE_ONCE(kept[nr_kept++], fget(value));
	__module_get(THIS_MODULE);
}

/* Linux finds a client's memory controller by the host bridge's id, and its counters by a BAR. */
static void rename_bridge(void)
{
	struct pci_dev *bridge = pci_get_domain_bus_and_slot(0, 0, 0);

	if (WARN_ON(!bridge))
		return;
	bridge->device = value;
	pci_write_config_dword(bridge, BRIDGE_BAR, UNUSED_MMIO);
	pci_dev_put(bridge);
}

static DEFINE_STATIC_KEY_FALSE(patched);
static bool patching;
static unsigned long long passes;
module_param(passes, ullong, 0400);

static void culprit_pass(struct work_struct *work)
{
	while (READ_ONCE(patching)) {
		if (static_branch_unlikely(&patched))
			passes++;
		cond_resched();
	}
}

/* The code changes back and forth for "value" seconds, while the CPU runs it. */
static void patch_running_code(void)
{
	static DECLARE_WORK(work, culprit_pass);
	unsigned long end = jiffies + value * HZ;

	WRITE_ONCE(patching, true);
	schedule_work_on(cpu, &work);
	while (time_before(jiffies, end)) {
		static_branch_enable(&patched);
		static_branch_disable(&patched);
		cond_resched();
	}
	WRITE_ONCE(patching, false);
	flush_work(&work);
}

static int *nowhere;

/* With @corrupt, this CPU's list of running events first leads nowhere. */
static noinline void culprit_crash(bool corrupt)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .config = PERF_COUNT_HW_BRANCH_MISSES };
	struct perf_event *event = corrupt ? perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL) : NULL;

	local_irq_disable();
	if (!IS_ERR_OR_NULL(event))
		event->active_list.next = LIST_POISON1;
	WRITE_ONCE(*READ_ONCE(nowhere), 0);
}

static void act(enum action action)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(culprit_interrupt);
	u64 start = ktime_get_ns();

	for (unsigned int i = 0; i < count; i++) {
		switch (action) {
		case HERE:
			if (last)
				culprit_write_last();
			else
				culprit_write();
			break;
		case REMOTE:
			culprit_ask();
			break;
		case INTERRUPT:
			irq_work_queue(&work);
			irq_work_sync(&work);
			break;
		case NMI:
			outb(IB700_NOW, IB700_START);
			break;
		case SPIN:
		case LOCK:
			start_spin(action == LOCK);
			break;
		case HANG:
			start_hang();
			break;
		case POKE:
			apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
			break;
		case PATCH:
			patch_running_code();
			break;
		case KEEP:
			keep_file();
			break;
		case BRIDGE:
			rename_bridge();
			break;
		case OOPS:
		case CORRUPT:
			culprit_crash(action == CORRUPT);
			break;
		case NOTHING:
			break;
		}
		if (i % 64 == 63)
			cond_resched();
	}
	nanoseconds = ktime_get_ns() - start;
}

static int set_action(const char *text, const struct kernel_param *param)
{
	int action = sysfs_match_string(action_names, text);

	if (action < 0)
		return action;
	if (loaded)
		act(action);
	else
		first_action = action;
	return 0;
}

static const struct kernel_param_ops action_ops = { .set = set_action };
module_param_cb(do, &action_ops, NULL, 0200);

static int __init culprit_init(void)
{
	if (hangs)
		register_nmi_handler(NMI_LOCAL, culprit_hang, 0, KBUILD_MODNAME);
	if (claim)
		register_nmi_handler(NMI_UNKNOWN, culprit_claim, 0, KBUILD_MODNAME);
	act(first_action);
	loaded = true;
	return 0;
}

static void __exit culprit_exit(void)
{
	WRITE_ONCE(stuck, false);
	if (hangs)
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	if (claim)
		unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME);
	synchronize_rcu();
	if (!IS_ERR_OR_NULL(spin_event))
		perf_event_release_kernel(spin_event);
}

module_init(culprit_init);
module_exit(culprit_exit);

MODULE_DESCRIPTION("Misuses the PMU, for pmudbg's tests");
MODULE_LICENSE("GPL");
