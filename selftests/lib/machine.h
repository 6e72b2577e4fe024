/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that work on any machine, real or modelled. */
#ifndef SELFTESTS_MACHINE_H
#define SELFTESTS_MACHINE_H

#include "lib/base.h"

/* The VM's machine, which may be "none"; NULL outside the project's VM. */
const char *machine_name(void);
bool on_machine(const char *name);
bool on_model(void);
/* Whether perf has a core PMU that works under ordinary programs. The model is made to. */
bool start_pmu(void);

bool try_to_pin(int cpu);
void pin_to_cpu(int cpu);

/* These start no process, and return 0 or an errno. The module is $PMUDBG_KO. */
int load_module(void);
int unload_module(void);
int read_whole_file(const char *path);

/* Through the kernel's msr driver. False when the register faults. */
bool read_msr(int cpu, u32 msr, u64 *value);

struct test_event {
	int cpu;		/* -1: follow @pid */
	int pid;		/* with its children; unused for a CPU-wide event */
	u32 type;
	u64 config;
	u64 period;		/* 0: count only */
	u64 branch_mask;	/* PERF_SAMPLE_BRANCH_* */
	bool pinned;
	bool user_only;
};

/* The descriptor of an enabled perf event, or -1 and errno. */
int open_test_event(const struct test_event *event);

#endif /* SELFTESTS_MACHINE_H */
