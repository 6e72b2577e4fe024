/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a branch record its type. Like all of lib/, this keeps no state, takes
 * no lock and allocates nothing, so it may run in an NMI.
 */
#ifndef PMUDBG_BRANCH_H
#define PMUDBG_BRANCH_H

#include "lib/branch-insn.h"

/* What is known about the text at a record's source. */
enum pmudbg_text_flags {
	PMUDBG_TEXT_32BIT	= 1 << 0,	/* the task is 32-bit; the kernel never is */
	PMUDBG_TEXT_FUSED	= 1 << 1,	/* AMD: from may name the first of a fused pair */
	PMUDBG_TEXT_PATCHED	= 1 << 2,	/* from a file that the kernel patches at boot */
	PMUDBG_TEXT_INTERRUPTED	= 1 << 3,	/* the target is an interrupt's entry point */
};

/* The most text that pmudbg_branch_classify() looks at: a fused pair. */
#define PMUDBG_BRANCH_TEXT_MAX	(2 * PMUDBG_INSN_MAX)

/* How many bytes to fetch from a record's source. Fewer will do at the end of a mapping. */
static inline size_t pmudbg_branch_text_size(unsigned int text_flags)
{
	return text_flags & PMUDBG_TEXT_FUSED ? PMUDBG_BRANCH_TEXT_MAX : PMUDBG_INSN_MAX;
}

static inline bool pmudbg_is_kernel_address(u64 address)
{
	return (s64)address < 0;
}

/*
 * Sets the type of @branch and the classifier's flags from the @size bytes at its
 * source; @size is 0 if they cannot be read. The hardware's flags and hw_type must
 * be set. An address of 0 is one that is hidden, and nothing is inferred from it.
 */
void pmudbg_branch_classify(struct pmudbg_branch *branch, const u8 *text, size_t size,
			    unsigned int text_flags);

/* Whether a type from the hardware, which knows no zero_call, fits one from the text. */
bool pmudbg_branch_types_agree(unsigned int hw_type, unsigned int type);

/* The type in bits 59:56 of an architectural LBR's INFO register, or PMUDBG_BR_UNKNOWN. */
enum pmudbg_branch_type pmudbg_branch_arch_type(unsigned int info_type);

/* "ind_jmp"; "unknown" for a number that is no type. */
const char *pmudbg_branch_type_name(unsigned int type);

/* "mispredicted", for bit number @bit of enum pmudbg_branch_flags; NULL past the last. */
const char *pmudbg_branch_flag_name(unsigned int bit);

#endif /* PMUDBG_BRANCH_H */
