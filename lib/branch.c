// SPDX-License-Identifier: GPL-2.0
#include "lib/branch.h"

#define FUNCTION_PADDING_MAX	16

const char *pmudbg_branch_type_name(unsigned int type)
{
	static const char *const names[__PMUDBG_BR_MAX] = {
		[PMUDBG_BR_UNKNOWN] = "unknown",
		[PMUDBG_BR_NONE] = "none",
		[PMUDBG_BR_COND] = "cond",
		[PMUDBG_BR_JMP] = "jmp",
		[PMUDBG_BR_IND_JMP] = "ind_jmp",
		[PMUDBG_BR_CALL] = "call",
		[PMUDBG_BR_ZERO_CALL] = "zero_call",
		[PMUDBG_BR_IND_CALL] = "ind_call",
		[PMUDBG_BR_RET] = "ret",
		[PMUDBG_BR_SYSCALL] = "syscall",
		[PMUDBG_BR_SYSRET] = "sysret",
		[PMUDBG_BR_INT] = "int",
		[PMUDBG_BR_IRET] = "iret",
		[PMUDBG_BR_IRQ] = "irq",
		[PMUDBG_BR_ABORT] = "abort",
	};

	return names[type < ARRAY_SIZE(names) ? type : PMUDBG_BR_UNKNOWN];
}

const char *pmudbg_branch_flag_name(unsigned int bit)
{
	static const char *const names[] = {
		"mispredicted", "predicted", "in_tx", "abort", "wrong_path", "bad",
		"fused", "disagree", "wrong_target", "thunk",
	};

	return bit < ARRAY_SIZE(names) ? names[bit] : NULL;
}

enum pmudbg_branch_type pmudbg_branch_arch_type(unsigned int info_type)
{
	static const u8 types[] = {
		PMUDBG_BR_COND, PMUDBG_BR_IND_JMP, PMUDBG_BR_JMP,
		PMUDBG_BR_IND_CALL, PMUDBG_BR_CALL, PMUDBG_BR_RET,
	};

	return info_type < ARRAY_SIZE(types) ? types[info_type] : PMUDBG_BR_UNKNOWN;
}

bool pmudbg_branch_types_agree(unsigned int hw_type, unsigned int type)
{
	return hw_type == type || (hw_type == PMUDBG_BR_CALL && type == PMUDBG_BR_ZERO_CALL);
}

/*
 * Moves @branch on to the instruction after @first if that leads to its target.
 * Without this proof, an interrupt just before a branch would pass for the branch.
 */
static enum pmudbg_branch_type take_fused(struct pmudbg_branch *branch, struct pmudbg_insn first,
					  const u8 *text, size_t size, bool is64)
{
	struct pmudbg_insn second;
	u64 from = branch->from + first.length;

	text += first.length;
	second = pmudbg_insn_decode(text, size - first.length, is64);
	if (!second.target || pmudbg_insn_target(second, text, from, is64) != branch->to)
		return PMUDBG_BR_NONE;

	branch->from = from;
	branch->flags |= PMUDBG_BR_F_FUSED;
	return second.type;
}

/* Call depth tracking moves calls at boot to the padding before their function. */
static bool reaches(struct pmudbg_insn insn, u64 target, u64 to, unsigned int text_flags)
{
	if (text_flags & PMUDBG_TEXT_PATCHED && insn.type == PMUDBG_BR_CALL)
		return target - to <= FUNCTION_PADDING_MAX;
	return target == to;
}

static enum pmudbg_branch_type opcode_type(struct pmudbg_branch *branch, const u8 *text,
					   size_t size, unsigned int text_flags)
{
	bool is64 = !(text_flags & PMUDBG_TEXT_32BIT) || pmudbg_is_kernel_address(branch->from);
	struct pmudbg_insn insn = pmudbg_insn_decode(text, size, is64);

	if (!branch->to)
		return insn.type;
	if (insn.type == PMUDBG_BR_NONE && insn.length && text_flags & PMUDBG_TEXT_FUSED)
		return take_fused(branch, insn, text, size, is64);
	if (insn.target &&
	    !reaches(insn, pmudbg_insn_target(insn, text, branch->from, is64), branch->to, text_flags))
		branch->flags |= PMUDBG_BR_F_WRONG_TARGET;
	return insn.type;
}

/* An interrupt's record names the instruction that was about to run, which may be anything. */
static enum pmudbg_branch_type record_type(struct pmudbg_branch *branch,
					   enum pmudbg_branch_type opcode, unsigned int text_flags)
{
	bool to_kernel = pmudbg_is_kernel_address(branch->to);
	bool wrong_target = branch->flags & PMUDBG_BR_F_WRONG_TARGET;

	if (opcode == PMUDBG_BR_UNKNOWN)
		return branch->hw_type;

	if (text_flags & PMUDBG_TEXT_INTERRUPTED ||
	    (to_kernel && !pmudbg_is_kernel_address(branch->from))) {
		/* The hardware gives these no type, so one that is set is perf's guess. */
		if (text_flags & PMUDBG_TEXT_INTERRUPTED)
			branch->hw_type = PMUDBG_BR_UNKNOWN;
		branch->flags &= ~PMUDBG_BR_F_WRONG_TARGET;
		return opcode == PMUDBG_BR_SYSCALL || opcode == PMUDBG_BR_INT ? opcode :
										 PMUDBG_BR_IRQ;
	}
	/* The hardware gives an interrupt no type. */
	if (branch->hw_type || (opcode != PMUDBG_BR_NONE && !wrong_target))
		return opcode;

	/* This instruction did not make the record: an interrupt did, or other text. */
	if (to_kernel)
		return text_flags & PMUDBG_TEXT_PATCHED ? PMUDBG_BR_UNKNOWN : PMUDBG_BR_IRQ;
	return wrong_target ? PMUDBG_BR_UNKNOWN : PMUDBG_BR_NONE;
}

void pmudbg_branch_classify(struct pmudbg_branch *branch, const u8 *text, size_t size,
			    unsigned int text_flags)
{
	enum pmudbg_branch_type opcode = PMUDBG_BR_UNKNOWN;

	branch->flags &= ~(PMUDBG_BR_F_DISAGREE | PMUDBG_BR_F_WRONG_TARGET);
	if (branch->flags & PMUDBG_BR_F_ABORT) {
		branch->type = PMUDBG_BR_ABORT;
		return;
	}
	if (branch->flags & PMUDBG_BR_F_BAD) {
		branch->type = PMUDBG_BR_UNKNOWN;
		return;
	}

	if (branch->from && size)
		opcode = opcode_type(branch, text, size, text_flags);
	branch->type = record_type(branch, opcode, text_flags);
	if (branch->hw_type && !pmudbg_branch_types_agree(branch->hw_type, branch->type))
		branch->flags |= PMUDBG_BR_F_DISAGREE;
}
