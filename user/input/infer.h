/* SPDX-License-Identifier: GPL-2.0 */
/* A log has no CPUID, so the PMU is worked out from the lines that it has. */
#ifndef PMUDBG_INPUT_INFER_H
#define PMUDBG_INPUT_INFER_H

#include "input/assume.h"
#include "input/message.h"
#include "input/models.h"

/* One CPU's dump, or one message, as it was read. */
struct draft {
	/*
	 * In a dump, counters have their perfmon v6 addresses, which go highest,
	 * and a label that vendors share has Intel's.
	 */
	struct cpu_snapshot cpu;
	enum message_kind message;
	struct cpu_model model;
	enum occasion occasion;
	bool titled;		/* a "pmu:" line gave the kind and the version */
	bool false_zeros;	/* set by infer_dump() */
};

/* Each completes @draft->cpu, and adds to @about what it had to assume. */
void infer_dump(struct draft *draft, struct snapshot *about);
/* For a draft with one register, at its true address. */
void infer_register(struct draft *draft, struct snapshot *about);

#endif /* PMUDBG_INPUT_INFER_H */
