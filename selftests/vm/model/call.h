/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a program in the guest talks to the model: "int $MODEL_VECTOR" with the
 * call in RAX, a CPU in RDI and arguments in RSI, RDX and RCX. It returns
 * success in RAX and a value in RDX. The kernel never sees it.
 */
#ifndef MODEL_CALL_H
#define MODEL_CALL_H

/* An exception vector that the architecture leaves unused. */
#define MODEL_VECTOR	0x1a
#define MODEL_ALL_CPUS	(-1)
#define MODEL_THIS_CPU	(-2)

enum model_call {
	MODEL_CALL_READ,	/* msr */
	MODEL_CALL_WRITE,	/* msr, value */
	MODEL_CALL_FAULT,	/* msr, on */
	MODEL_CALL_LIST,	/* index; gives that register's address */
	MODEL_CALL_TALLY,	/* enum model_tally_kind; summed over the CPUs */
	MODEL_CALL_BRANCH,	/* from, to, enum model_branch */
	MODEL_CALL_OVERFLOW,
	MODEL_CALL_LIVE,	/* enum model_live */
	MODEL_CALL_SAVE,
	MODEL_CALL_RESTORE,
	MODEL_CALL_SKID,
	MODEL_CALL_AMBUSH,	/* msr, count: so many PMIs come as the kernel next reads it */
	MODEL_CALL_FLAW,	/* enum model_flaw, slot; only where counting is exact */
	MODEL_CALL_EXACT,	/* succeeds where it is */
	MODEL_CALL_INLINE,	/* on: writes reach their tracepoint as without CONFIG_PARAVIRT_XXL */
};

enum model_tally_kind {
	MODEL_READS,
	MODEL_WRITES,
	MODEL_FAULTS,
	MODEL_OFFLINE_WRITES,	/* those of the writes made by a CPU not marked online */
	MODEL_TAIL_WRITES,	/* those that took their function's frame with them */
	MODEL_TALLIES
};

/* One kind, with any of the flags. */
enum model_branch {
	MODEL_COND,
	MODEL_IND_JMP,
	MODEL_JMP,
	MODEL_IND_CALL,
	MODEL_CALL,
	MODEL_RET,
	MODEL_FAR,
	MODEL_KIND_MASK		= 0xf,

	MODEL_MISPREDICTED	= 1 << 4,
	MODEL_IN_TX		= 1 << 5,
	MODEL_ABORT		= 1 << 6,
	MODEL_FORCE		= 1 << 7,	/* even if the LBR is off, or filters it out */
};

#define MODEL_CYCLES_SHIFT	16
#define MODEL_CYCLES(n)		((n) << MODEL_CYCLES_SHIFT)

/* What the PMU does by itself while ordinary programs run. At first, nothing. */
enum model_live {
	MODEL_LIVE_COUNT	= 1 << 0,
	MODEL_LIVE_PMI		= 1 << 1,
	MODEL_LIVE_LBR		= 1 << 2,
	MODEL_LIVE_KERNEL	= 1 << 3,	/* the LBR gets the kernel's branches too */
};

/* A counter's slot is its bit in the global registers. */
#define MODEL_FIRST_FIXED	32
#define MODEL_ALL_SLOTS		(-1)

enum model_flaw {
	FLAW_NONE,		/* takes the others away */
	FLAW_DEAD,
	FLAW_OVERCOUNT,		/* by one in 8 */
	FLAW_UNDERCOUNT,	/* by one in 64 */
	FLAW_SPIKE,		/* adds 10,000 once, after 90,000 events with no change to the PMU */
	FLAW_RING_IGNORED,
	FLAW_NEVER_STOPS,
	FLAW_LOST_PMI,
	FLAW_NARROW,		/* 32 bits */
	FLAW_RDPMC_WRONG,	/* in user mode, by 2^20 */
	FLAW_LBR_STALE,
	FLAW_LBR_WRONG,		/* each target, by 4 */
};

#endif /* MODEL_CALL_H */
