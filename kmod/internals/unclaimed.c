// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel runs every NMI_UNKNOWN handler, and complains only if none has claimed the NMI.
 * A handler cannot see what the others said, but a tracepoint can. So one of ours opens
 * the round, the tracepoint notes any claim, and another of ours closes the round.
 */
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "kmod/internals/private.h"
#include "kmod/internals/unclaimed.h"

static DEFINE_PER_CPU(bool, unclaimed);
static struct tracepoint *tracepoint;
static void (*listener)(void);

static int open_round(unsigned int type, struct pt_regs *regs)
{
	this_cpu_write(unclaimed, true);
	return NMI_DONE;
}

static void on_handler(void *data, void *handler, s64 nanoseconds, int claims)
{
	if (claims)
		this_cpu_write(unclaimed, false);
}

static int close_round(unsigned int type, struct pt_regs *regs)
{
	if (this_cpu_xchg(unclaimed, false) && READ_ONCE(listener))
		listener();
	return NMI_DONE;
}

static struct nmiaction opener = PMUDBG_NMI_ACTION(opener, open_round, NMI_FLAG_FIRST, "_open");

/* They take turns, so that no NMI is missed while the closer moves to the end. */
static struct nmiaction closers[] = {
	PMUDBG_NMI_ACTION(closers[0], close_round, 0, "_close0"),
	PMUDBG_NMI_ACTION(closers[1], close_round, 0, "_close1"),
};

static DEFINE_MUTEX(closer_lock);
static bool closer, probed;

/* The probe slows every PMI down, so it waits until a handler stands between ours. */
static int probe_if_needed(void)
{
	int err;

	if (probed || READ_ONCE(opener.list.next) == &closers[closer].list)
		return 0;
	err = tracepoint_probe_register(tracepoint, on_handler, NULL);
	probed = !err;
	return err;
}

/* A module that has just come, such as a watchdog's driver, may have put its handler behind ours. */
static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	if (state != MODULE_STATE_LIVE)
		return NOTIFY_DONE;

	mutex_lock(&closer_lock);
	closer = !closer;
	__register_nmi_handler(NMI_UNKNOWN, &closers[closer]);
	unregister_nmi_handler(NMI_UNKNOWN, closers[!closer].name);
	if (probe_if_needed())
		pr_warn("an NMI that another driver claims may be caught as unknown\n");
	mutex_unlock(&closer_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

int pmudbg_unclaimed_hook(void (*tell)(void))
{
	int err;

	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return -EOPNOTSUPP;

	tracepoint = pmudbg_find_tracepoint("nmi_handler");
	if (!tracepoint)
		return -EOPNOTSUPP;

	__register_nmi_handler(NMI_UNKNOWN, &closers[closer]);
	__register_nmi_handler(NMI_UNKNOWN, &opener);
	err = probe_if_needed();
	WRITE_ONCE(listener, tell);
	register_module_notifier(&module_notifier);
	if (err)
		pmudbg_unclaimed_unhook();
	return err;
}

void pmudbg_unclaimed_unhook(void)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return;

	unregister_module_notifier(&module_notifier);
	unregister_nmi_handler(NMI_UNKNOWN, opener.name);
	unregister_nmi_handler(NMI_UNKNOWN, closers[closer].name);
	listener = NULL;
	if (!probed)
		return;
	probed = false;
	tracepoint_probe_unregister(tracepoint, on_handler, NULL);
	tracepoint_synchronize_unregister();
}
