/* SPDX-License-Identifier: GPL-2.0 */
/* A log has no CPUID, so the PMU is worked out from the lines that it has. */
#ifndef PMUDBG_INPUT_INFER_H
#define PMUDBG_INPUT_INFER_H

#include "input/input.h"

/* One CPU's dump, or one message, as it was read. */
struct log_entry {
	/*
	 * In a dump, counters have their perfmon v6 addresses, which go highest,
	 * and a label that vendors share has Intel's.
	 */
	struct cpu_snapshot cpu;
	enum message_kind message;
	struct boot boot;
	u64 owner_lines;	/* the slots that have had one */
	bool after_fault;	/* reading Intel's global control faulted just before */
	bool titled;		/* a "pmu:" line gave the kind and the version */
	bool false_zeros;	/* set by infer_dump() */
};

/* Reads the words of pmudbg_pmu_title() back. */
bool parse_title(const char *title, struct pmudbg_pmu_info *pmu);

/* Whether every line is there that the others, or the boot log, let one expect. */
bool dump_is_complete(const struct log_entry *entry);

/* Each completes @entry->cpu, and adds to @about what it had to assume. */
void infer_dump(struct log_entry *entry, struct snapshot *about);
/* For an entry with one register, at its true address. */
void infer_register(struct log_entry *entry, struct snapshot *about);

#endif /* PMUDBG_INPUT_INFER_H */
