/* SPDX-License-Identifier: GPL-2.0 */
/* The model's memory, which implant.c fills in on the host before the guest starts. */
#ifndef MODEL_STATE_H
#define MODEL_STATE_H

#include "lib/base.h"
#include "call.h"

#define MAX_CPUS	16
#define MAX_REGISTERS	256
#define MAX_COUNTERS	20
#define MAX_LEAVES	24
/* RDPMC reaches a counter outside the core through an alias at this address and its index. */
#define RDPMC_ALIASES	0x7d000000
#define ANY_SUBLEAF	0xffffffff

/* In the order of their entries in the kernel's pv_ops. */
enum hook {
	HOOK_CPUID,
	HOOK_READ_MSR,
	HOOK_WRITE_MSR,
	HOOK_READ_MSR_SAFE,
	HOOK_WRITE_MSR_SAFE,
	HOOK_READ_PMC,
	HOOKS
};

enum register_kind {
	REGISTER_PLAIN,
	REGISTER_READ_ONLY,
	REGISTER_ALIAS,		/* of @target */
	REGISTER_CLEARS,	/* a write clears these bits of @target */
	REGISTER_SETS,
	REGISTER_SHARED,	/* it is the register of the CPU whose number is less by @target */
};

struct reg {
	u32 msr;
	u32 target;
	u64 value;
	u8 kind;
	bool faults;
};

struct leaf {
	u32 leaf;
	u32 subleaf;
	u32 adds;		/* to the emulator's bits, instead of replacing them */
	u32 words[4];
};

struct counter {
	u32 slot;
	u32 select;
	u32 count;
	u32 flaws;		/* a bit for each enum model_flaw */
};

enum lbr_kind {
	LBR_NONE,
	LBR_RING,
	LBR_ARCH,
	LBR_AMD,
	LBR_BRS,
};

struct lbr {
	u32 kind;
	u32 depth;
	u32 stride;
	u32 from;
	u32 to;
	u32 info;
};

struct cpu {
	struct reg registers[MAX_REGISTERS];	/* sorted by address */
	struct reg saved[MAX_REGISTERS];
	struct leaf leaves[MAX_LEAVES];
	struct counter counters[MAX_COUNTERS];
	u32 nr_registers;
	u32 nr_leaves;
	u32 nr_counters;
	u32 global_control;
	u32 global_status;
	struct lbr lbr;
	u32 lbr_flaws;
	bool changed;		/* since the plugin last looked */

	u64 tally[MODEL_TALLIES];
	u64 counted_until;	/* TSC */
	u64 wrapped;		/* slots whose overflow waits for the next tick */
	u64 stepped_from;	/* the instruction that is being single-stepped */
	u64 stepped_to;		/* where it goes, if it is a return of the kernel's */
	u64 stepped_space;	/* and its page tables */
	u32 steps_left;
	u32 ambushed_msr, ambush_pmis;
};

struct model {
	u64 native[HOOKS];
	u64 printk;
	u64 trace_write;	/* do_trace_write_msr() */
	u64 online_mask;	/* the address of the kernel's */
	u64 after_fault;	/* where the native safe write goes on after one */
	u32 whole_values;	/* pv_ops passes a register as one u64, not as two halves */
	u32 nr_cpus;
	u32 live;
	bool inline_writes;
	bool exact;		/* the plugin counts */
	struct cpu cpus[MAX_CPUS];
};

/* The start of the model's image. All are offsets from there. */
struct image_header {
	u32 model;
	u32 hooks[HOOKS];
};

#endif /* MODEL_STATE_H */
