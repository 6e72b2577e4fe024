// SPDX-License-Identifier: GPL-2.0
/*
 * NMIs carry no sender, so the handler claims exactly one for each that was sent. If it takes a
 * PMI for ours, ours follows at once, and Linux drops it because two handlers claimed the first.
 * If it takes an unknown NMI, ours is reported in its place.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/workqueue.h>
#include <asm/apic.h>

#include "kmod/call.h"
#include "kmod/internals/private.h"
#include "kmod/nmi.h"
#include "kmod/pmu.h"

#define SPINS		1000000
/* Where one CPU takes no NMI, many may, and the wait must not grow with them. */
#define SHORT_TIMEOUT	(2 * NSEC_PER_MSEC)

/* An NMI that is owed pins the module. A CPU that is stuck in another takes it only afterwards. */
struct debt {
	enum { SETTLED, SENDING, OWED } state;
	void (*func)(void *arg, struct pt_regs *regs);
	void *arg;		/* as in a call */
};

static DEFINE_PER_CPU(struct debt, debts);
static atomic_t nr_owed;

/* Unregistering waits for every CPU. One may get stuck just then, so two handlers take turns. */
static DEFINE_MUTEX(hook_lock);
static bool hooked, turn;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct debt *debt = this_cpu_ptr(&debts);
	void *arg;

	if (smp_load_acquire(&debt->state) == SETTLED)	/* pairs with send() */
		return NMI_DONE;
	/* Whichever NMI this is, ours must be on its way before it ends. */
	for (int i = 0; i < SPINS && READ_ONCE(debt->state) == SENDING; i++)
		cpu_relax();

	arg = xchg(&debt->arg, NULL);
	if (arg)
		debt->func(arg, regs);
	atomic_dec(&nr_owed);
	module_put(THIS_MODULE);
	smp_store_release(&debt->state, SETTLED);	/* publishes what @func took */
	return NMI_HANDLED;
}

/* First, since perf's handler rewrites the registers. */
static struct nmiaction hooks[] = {
	PMUDBG_NMI_ACTION(hooks[0], on_nmi, NMI_FLAG_FIRST, "_dump0"),
	PMUDBG_NMI_ACTION(hooks[1], on_nmi, NMI_FLAG_FIRST, "_dump1"),
};

static void unhook(struct work_struct *work)
{
	const char *name = NULL;

	mutex_lock(&hook_lock);
	if (atomic_read(&nr_owed)) {
		schedule_delayed_work(to_delayed_work(work), HZ);
	} else if (hooked) {
		name = hooks[turn].name;
		hooked = false;
		turn = !turn;
	}
	mutex_unlock(&hook_lock);
	if (name)
		unregister_nmi_handler(NMI_LOCAL, name);
}

static DECLARE_DELAYED_WORK(unhook_work, unhook);

static int send(unsigned int cpu, void (*func)(void *arg, struct pt_regs *regs), void *arg)
{
	struct debt *debt = per_cpu_ptr(&debts, cpu);
	unsigned long flags;
	int err = -ENXIO;

	if (READ_ONCE(debt->state) != SETTLED)
		return -ETIMEDOUT;

	local_irq_save(flags);
	if (pmudbg_pmu_is_online(cpu) && try_module_get(THIS_MODULE)) {
		debt->func = func;
		debt->arg = arg;
		atomic_inc(&nr_owed);
		smp_store_mb(debt->state, SENDING);	/* before the NMI can arrive */
		apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
		cmpxchg(&debt->state, SENDING, OWED);
		err = 0;
	}
	local_irq_restore(flags);
	return err;
}

static int wait_for_nmi(unsigned int cpu, void *arg)
{
	u64 deadline = ktime_get_ns() + (atomic_read(&nr_owed) > 1 ? SHORT_TIMEOUT : PMUDBG_CALL_TIMEOUT / 2);
	struct debt *debt = per_cpu_ptr(&debts, cpu);

	for (bool late = false; smp_load_acquire(&debt->state) != SETTLED;) {	/* pairs with on_nmi() */
		if (late) {
			cmpxchg(&debt->arg, arg, NULL);
			return -ETIMEDOUT;
		}
		late = ktime_get_ns() > deadline;
		usleep_range(1000, 2000);
	}
	return 0;
}

int pmudbg_nmi_cpu(unsigned int cpu, void (*func)(void *arg, struct pt_regs *regs), void *arg)
{
	int err;

	if (mutex_lock_killable(&hook_lock))
		return -EINTR;
	if (!hooked)
		__register_nmi_handler(NMI_LOCAL, &hooks[turn]);
	hooked = true;
	err = send(cpu, func, arg) ?: wait_for_nmi(cpu, arg);
	schedule_delayed_work(&unhook_work, HZ);
	mutex_unlock(&hook_lock);
	return err;
}

void pmudbg_nmi_exit(void)
{
	cancel_delayed_work_sync(&unhook_work);
	if (hooked)
		unregister_nmi_handler(NMI_LOCAL, hooks[turn].name);
}
