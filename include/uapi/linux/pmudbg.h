/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The pmudbg generic netlink family. Documentation/netlink/specs/pmudbg.yaml
 * describes the same protocol for YNL. Numbers are never reused or changed.
 *
 * Every command needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user
 * namespace, and is refused when lockdown forbids perf.
 */
#ifndef _UAPI_LINUX_PMUDBG_H
#define _UAPI_LINUX_PMUDBG_H

#include <linux/types.h>

#define PMUDBG_GENL_NAME	"pmudbg"
#define PMUDBG_GENL_VERSION	1

/* The largest NR_CPUS that x86 can be built with. */
#define PMUDBG_MAX_CPUS		8192

/*
 * PMUDBG_CMD_CPU_GET: one CPU's registers and their owners, read in one IPI.
 *	do:	A_CPU
 *	dump:	A_CPU_MASK, optional. Offline CPUs are left out.
 *	reply:	A_CPU, A_PMU, A_REGISTER..., A_OWNERS_KNOWN, A_OWNER...
 *
 * PMUDBG_CMD_LBR_GET: one CPU's branch stack, classified and filtered.
 *	do:	A_CPU, and optionally A_BRANCH_FILTER
 *	dump:	A_CPU_MASK and A_BRANCH_FILTER, both optional
 *	reply:	A_CPU, A_PMU, A_REGISTER..., A_LBR_STATE, A_LBR_PID, A_BRANCH...
 */
enum {
	PMUDBG_CMD_CPU_GET = 1,
	PMUDBG_CMD_LBR_GET,

	__PMUDBG_CMD_MAX,
	PMUDBG_CMD_MAX = __PMUDBG_CMD_MAX - 1
};

enum {
	PMUDBG_A_PAD = 1,
	PMUDBG_A_CPU,			/* u32 */
	PMUDBG_A_CPU_MASK,		/* binary: CPU n is bit n % 8 of byte n / 8 */
	PMUDBG_A_PMU,			/* nest of PMUDBG_A_PMU_* */
	PMUDBG_A_REGISTER,		/* nest of PMUDBG_A_REGISTER_*, repeated */
	PMUDBG_A_OWNERS_KNOWN,		/* flag: a slot with no A_OWNER has no perf event */
	PMUDBG_A_OWNER,			/* nest of PMUDBG_A_OWNER_*, repeated */
	PMUDBG_A_BRANCH_FILTER,		/* u64: PERF_SAMPLE_BRANCH_* */
	PMUDBG_A_LBR_STATE,		/* u32: enum pmudbg_lbr_state */
	PMUDBG_A_LBR_PID,		/* u32: the process whose text typed the user branches */
	PMUDBG_A_BRANCH,		/* nest of PMUDBG_A_BRANCH_*, repeated, newest first */

	__PMUDBG_A_MAX,
	PMUDBG_A_MAX = __PMUDBG_A_MAX - 1
};

enum pmudbg_pmu_kind {
	PMUDBG_PMU_NONE,		/* CPUID shows no PMU */
	PMUDBG_PMU_UNSUPPORTED,		/* it has one that is not architectural */
	PMUDBG_PMU_INTEL,
	PMUDBG_PMU_AMD_LEGACY,
	PMUDBG_PMU_AMD_CORE,
	PMUDBG_PMU_AMD_V2,
	PMUDBG_PMU_ZHAOXIN,
	PMUDBG_PMU_GENERIC,		/* leaf 0xA from a vendor that is not known */
};

enum pmudbg_pmu_flags {
	PMUDBG_PMU_F_HYPERVISOR	= 1 << 0,
	PMUDBG_PMU_F_HYBRID	= 1 << 1,
	PMUDBG_PMU_F_PEBS	= 1 << 2,
	PMUDBG_PMU_F_IBS	= 1 << 3,
	PMUDBG_PMU_F_TSX	= 1 << 4,
	PMUDBG_PMU_F_LBR_HIDDEN	= 1 << 5,	/* the model has an LBR, this guest does not */
};

enum pmudbg_lbr_kind {
	PMUDBG_LBR_NONE,
	PMUDBG_LBR_LEGACY,		/* Intel's model-specific ring */
	PMUDBG_LBR_ARCH,
	PMUDBG_LBR_AMD_V2,
	PMUDBG_LBR_AMD_BRS,
};

/* How the hardware's branch filter register is laid out. */
enum pmudbg_lbr_map {
	PMUDBG_LBR_MAP_NONE,
	PMUDBG_LBR_MAP_NHM,
	PMUDBG_LBR_MAP_SNB,
	PMUDBG_LBR_MAP_HSW,
	PMUDBG_LBR_MAP_ARCH,
	PMUDBG_LBR_MAP_AMD,
};

enum {
	PMUDBG_A_PMU_PAD = 1,
	PMUDBG_A_PMU_KIND,		/* u32: enum pmudbg_pmu_kind */
	PMUDBG_A_PMU_VENDOR,		/* string: CPUID's vendor id */
	PMUDBG_A_PMU_FAMILY,		/* u32 */
	PMUDBG_A_PMU_MODEL,		/* u32 */
	PMUDBG_A_PMU_STEPPING,		/* u32 */
	PMUDBG_A_PMU_CORE_ID,		/* u32: CPUID 0x1A:EAX, core type and native model */
	PMUDBG_A_PMU_VERSION,		/* u32 */
	PMUDBG_A_PMU_FLAGS,		/* u32: enum pmudbg_pmu_flags */
	PMUDBG_A_PMU_GENERAL_MASK,	/* u32 */
	PMUDBG_A_PMU_GENERAL_WIDTH,	/* u32 */
	PMUDBG_A_PMU_FIXED_MASK,	/* u32 */
	PMUDBG_A_PMU_FIXED_WIDTH,	/* u32 */
	PMUDBG_A_PMU_LBR_KIND,		/* u32: enum pmudbg_lbr_kind */
	PMUDBG_A_PMU_LBR_DEPTH,		/* u32 */
	PMUDBG_A_PMU_LBR_FORMAT,	/* u32: record format of a legacy LBR */
	PMUDBG_A_PMU_LBR_MAP,		/* u32: enum pmudbg_lbr_map */

	__PMUDBG_A_PMU_MAX,
	PMUDBG_A_PMU_MAX = __PMUDBG_A_PMU_MAX - 1
};

enum {
	PMUDBG_A_REGISTER_PAD = 1,
	PMUDBG_A_REGISTER_MSR,		/* u32 */
	PMUDBG_A_REGISTER_VALUE,	/* u64; absent when the read faulted */

	__PMUDBG_A_REGISTER_MAX,
	PMUDBG_A_REGISTER_MAX = __PMUDBG_A_REGISTER_MAX - 1
};

/* A slot is a counter's bit in the global control register, or the LBR. */
#define PMUDBG_SLOT_FIXED	32
#define PMUDBG_SLOT_LBR		58

enum pmudbg_owner_kind {
	PMUDBG_OWNER_UNKNOWN,
	PMUDBG_OWNER_NONE,
	PMUDBG_OWNER_PROCESS,
	PMUDBG_OWNER_KERNEL,
};

enum pmudbg_owner_flags {
	PMUDBG_OWNER_F_PINNED	= 1 << 0,
	PMUDBG_OWNER_F_PER_TASK	= 1 << 1,
	PMUDBG_OWNER_F_SAMPLING	= 1 << 2,
	PMUDBG_OWNER_F_FREQ	= 1 << 3,
	PMUDBG_OWNER_F_STOPPED	= 1 << 4,	/* throttled, or between two periods */
	PMUDBG_OWNER_F_EXITED	= 1 << 5,	/* the opener is gone, its descriptor is not */
};

enum {
	PMUDBG_A_OWNER_PAD = 1,
	PMUDBG_A_OWNER_SLOT,		/* u32 */
	PMUDBG_A_OWNER_KIND,		/* u32: enum pmudbg_owner_kind */
	PMUDBG_A_OWNER_FLAGS,		/* u32: enum pmudbg_owner_flags */
	PMUDBG_A_OWNER_PID,		/* u32; absent outside the caller's pid namespace */
	PMUDBG_A_OWNER_COMM,		/* string */
	PMUDBG_A_OWNER_HANDLER,		/* string: a kernel user's overflow handler */
	PMUDBG_A_OWNER_PERIOD,		/* u64: the sampling period in force */

	__PMUDBG_A_OWNER_MAX,
	PMUDBG_A_OWNER_MAX = __PMUDBG_A_OWNER_MAX - 1
};

enum pmudbg_lbr_state {
	PMUDBG_LBR_STATE_ABSENT,
	PMUDBG_LBR_STATE_HIDDEN,
	PMUDBG_LBR_STATE_OFF,
	PMUDBG_LBR_STATE_RECORDING,
	PMUDBG_LBR_STATE_FROZEN,
};

/* Far forms take the near form's type. */
enum pmudbg_branch_type {
	PMUDBG_BR_UNKNOWN,		/* the text is unreadable or cut short */
	PMUDBG_BR_NONE,			/* not a branch */
	PMUDBG_BR_COND,
	PMUDBG_BR_JMP,
	PMUDBG_BR_IND_JMP,
	PMUDBG_BR_CALL,
	PMUDBG_BR_ZERO_CALL,
	PMUDBG_BR_IND_CALL,
	PMUDBG_BR_RET,
	PMUDBG_BR_SYSCALL,
	PMUDBG_BR_SYSRET,
	PMUDBG_BR_INT,
	PMUDBG_BR_IRET,
	PMUDBG_BR_IRQ,
	PMUDBG_BR_ABORT,

	__PMUDBG_BR_MAX
};

enum pmudbg_branch_flags {
	/* From the hardware's record. */
	PMUDBG_BR_F_MISPREDICTED	= 1 << 0,
	PMUDBG_BR_F_PREDICTED		= 1 << 1,
	PMUDBG_BR_F_IN_TX		= 1 << 2,
	PMUDBG_BR_F_ABORT		= 1 << 3,
	PMUDBG_BR_F_WRONG_PATH		= 1 << 4,
	PMUDBG_BR_F_BAD			= 1 << 5,	/* AMD erratum 1452 */
	/* From the classifier. */
	PMUDBG_BR_F_FUSED		= 1 << 6,	/* from was moved to the pair's branch */
	PMUDBG_BR_F_DISAGREE		= 1 << 7,	/* hw_type and the opcode differ */
	PMUDBG_BR_F_WRONG_TARGET	= 1 << 8,	/* a direct branch that does not lead to to */
	PMUDBG_BR_F_THUNK		= 1 << 9,	/* folded from a thunk's records */
};

/**
 * struct pmudbg_branch - one taken branch
 * @from: address of the branch
 * @to: address of its target
 * @flags: enum pmudbg_branch_flags
 * @cycles: core cycles since the branch before it; 0 if not measured
 * @type: enum pmudbg_branch_type
 * @hw_type: the type that the hardware reported, or PMUDBG_BR_UNKNOWN
 */
struct pmudbg_branch {
	__u64 from;
	__u64 to;
	__u32 flags;
	__u16 cycles;
	__u8 type;
	__u8 hw_type;
};

enum {
	PMUDBG_A_BRANCH_PAD = 1,
	PMUDBG_A_BRANCH_FROM,		/* u64; absent when kptr_restrict hides it */
	PMUDBG_A_BRANCH_TO,		/* u64; likewise */
	PMUDBG_A_BRANCH_FLAGS,		/* u32: enum pmudbg_branch_flags */
	PMUDBG_A_BRANCH_CYCLES,		/* u32 */
	PMUDBG_A_BRANCH_TYPE,		/* u32: enum pmudbg_branch_type */
	PMUDBG_A_BRANCH_HW_TYPE,	/* u32: enum pmudbg_branch_type */
	PMUDBG_A_BRANCH_FROM_SYMBOL,	/* string, for kernel text */
	PMUDBG_A_BRANCH_TO_SYMBOL,	/* string, for kernel text */

	__PMUDBG_A_BRANCH_MAX,
	PMUDBG_A_BRANCH_MAX = __PMUDBG_A_BRANCH_MAX - 1
};

#endif /* _UAPI_LINUX_PMUDBG_H */
