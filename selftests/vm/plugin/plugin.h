/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The QEMU plugin behind "run --exact". It is the part of the PMU that watches
 * instructions retire. It runs on the host, in each CPU's thread, and reads and
 * writes the model's registers where they lie in the guest's memory.
 */
#ifndef PLUGIN_H
#define PLUGIN_H

#include "selftests/vm/model/model.h"

#define MAX_BLOCK	512	/* instructions, as in QEMU */
#define MAX_METERS	(MAX_COUNTERS + 2)
#define LBR_BACKLOG	32	/* the deepest LBR */

/* An instruction takes a cycle and a reference cycle, and a branch one more cycle. */
enum event {
	EVENT_NONE,
	EVENT_INSTRUCTIONS,
	EVENT_CYCLES,
	EVENT_BRANCHES,
	EVENT_CONDITIONAL,
	EVENT_TAKEN,
	EVENT_LOADS,		/* these two in user mode only */
	EVENT_STORES,
	EVENTS
};

enum gpr { AX, BX, CX, DX, SI, DI, BP, SP, R8, FLAGS = R8 + 8, IP, GPRS };

struct instruction {
	u64 ip;
	u64 next;
	u64 address;		/* of its load or store */
	u32 events;		/* a bit for each */
	int branch;		/* enum model_branch, or NO_BRANCH */
};

struct vcpu;

/* Something that is counting: a counter, or one half of IBS. */
struct meter {
	u64 *value;
	u64 top;		/* the next event overflows it */
	u32 event;
	struct setup setup;
	u32 id;			/* a counter's place in its CPU's list, or IBS's half */
	u32 flaws;
	u32 unbroken;		/* events since it was loaded, for FLAW_SPIKE */
	u8 cmask;
	bool inv, edge;
	void (*overflow)(struct vcpu *vcpu, struct meter *meter, const struct instruction *cause);
};

struct vcpu {
	struct cpu *cpu;
	struct meter meters[MAX_METERS];
	u32 nr_meters;
	bool careful;		/* a meter must see each cycle */
	bool pmi_due;
	u32 asserted;		/* by id, for edges */
	u64 seen[MAX_COUNTERS];	/* for flaws that come every so many events */
	u64 ibs_count[2];

	/* Few branches are ever read, so they enter the registers only when someone looks. */
	u32 lbr_kinds[2];	/* by whether the target is in the kernel */
	bool lbr_call_stack;
	u64 nr_branches;
	struct record branches[LBR_BACKLOG];
};

/* qemu.c: the guest, for the CPU whose thread this is. */
u64 read_gpr(struct vcpu *vcpu, enum gpr gpr);
bool read_guest(u64 address, void *bytes, size_t size);
void write_guest(u64 address, const void *bytes, size_t size);
void write_physical(u64 address, const void *bytes, size_t size);

/* count.c */
bool load_setup(struct vcpu *vcpu);
bool count_at_once(struct vcpu *vcpu, enum ring ring, const u32 totals[EVENTS]);
void count_instruction(struct vcpu *vcpu, enum ring ring, const struct instruction *insn);
void note_branch(struct vcpu *vcpu, u64 from, u64 to, u32 kind);
void flush_branches(struct vcpu *vcpu);

/* precise.c */
bool has_pebs(struct cpu *cpu, const struct counter *counter);
void pebs_overflow(struct vcpu *vcpu, struct meter *meter, const struct instruction *cause);
void load_ibs(struct vcpu *vcpu);
void flush_ibs(struct vcpu *vcpu);

#endif /* PLUGIN_H */
