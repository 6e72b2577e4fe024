/* SPDX-License-Identifier: GPL-2.0 */
/* Just enough of an x86 decoder to tell an instruction's branch type, length and target. */
#ifndef PMUDBG_BRANCH_INSN_H
#define PMUDBG_BRANCH_INSN_H

#include <linux/pmudbg.h>

#include "lib/base.h"

#define PMUDBG_INSN_MAX	15

/* How the immediate at the end of an instruction names its target. */
enum pmudbg_insn_target {
	PMUDBG_TARGET_NONE,
	PMUDBG_TARGET_RELATIVE,
	PMUDBG_TARGET_ABSOLUTE,
};

/* Small enough to be returned in a register. */
struct pmudbg_insn {
	u8 type;	/* enum pmudbg_branch_type */
	u8 length;	/* 0 when cut short or known to be invalid */
	u8 imm_size;
	u8 target;	/* enum pmudbg_insn_target */
};

/*
 * Decodes the instruction that starts @text, and reads no more than @size bytes.
 * One that is cut short is PMUDBG_BR_UNKNOWN. One that would fault instead of
 * branching, such as a locked jump or one of 16 bytes, is PMUDBG_BR_NONE.
 */
struct pmudbg_insn pmudbg_insn_decode(const u8 *text, size_t size, bool is64);

/* Where @insn, decoded from @text at @address, leads. It must have a target. */
u64 pmudbg_insn_target(struct pmudbg_insn insn, const u8 *text, u64 address, bool is64);

#endif /* PMUDBG_BRANCH_INSN_H */
