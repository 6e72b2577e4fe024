/* SPDX-License-Identifier: GPL-2.0 */
/* Which perf event holds each counter, found without touching the PMU. */
#ifndef PMUDBG_OWNER_H
#define PMUDBG_OWNER_H

#include <linux/sched.h>

#include "lib/pmu-info.h"

#define PMUDBG_SYMBOL_SIZE	128

struct pmudbg_owner {
	enum pmudbg_owner_kind kind;
	u32 flags;
	pid_t pid;		/* 0 outside the reader's namespace */
	char comm[TASK_COMM_LEN];
	void *handler;
	u64 period;
};

struct pmudbg_owners {
	bool known;
	unsigned long held;	/* the slots that are filled in */
	struct pmudbg_owner slot[PMUDBG_SLOTS];
};

/* Runs on the CPU in question, with interrupts off. @owners starts zeroed. */
void pmudbg_find_owners(struct pmudbg_owners *owners, struct pid_namespace *ns);
/* "watchdog_overflow_callback", or "kvm_perf_overflow [kvm]". */
void pmudbg_owner_handler(const struct pmudbg_owner *owner, char name[PMUDBG_SYMBOL_SIZE]);

/* Whether perf is known to have no driver for a core PMU. */
bool pmudbg_perf_found_no_pmu(void);

int pmudbg_owner_init(void);

#endif /* PMUDBG_OWNER_H */
