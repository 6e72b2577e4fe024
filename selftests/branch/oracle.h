/* SPDX-License-Identifier: GPL-2.0 */
/* Zydis as the judge of the classifier. Link with -lZydis. */
#ifndef SELFTESTS_ORACLE_H
#define SELFTESTS_ORACLE_H

#include <Zydis/Zydis.h>

#include "lib/branch.h"

static inline ZydisDecoder oracle_decoder(bool is64)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 is64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	return decoder;
}

/* Zydis also takes Knights Corner's instructions, which are invalid on every other CPU. */
static inline bool oracle_decode(const ZydisDecoder *decoder, const u8 *text, size_t size,
				 ZydisDecodedInstruction *insn)
{
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, NULL, text, size, insn)) &&
	       insn->meta.isa_ext != ZYDIS_ISA_EXT_KNC &&
	       insn->meta.isa_ext != ZYDIS_ISA_EXT_KNCE &&
	       insn->meta.isa_ext != ZYDIS_ISA_EXT_KNCV;
}

static inline enum pmudbg_branch_type oracle_type(const ZydisDecodedInstruction *insn)
{
	bool indirect = insn->attributes & ZYDIS_ATTRIB_HAS_MODRM;

	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		if (insn->raw.imm[0].is_relative && !insn->raw.imm[0].value.s)
			return PMUDBG_BR_ZERO_CALL;
		return indirect ? PMUDBG_BR_IND_CALL : PMUDBG_BR_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return indirect ? PMUDBG_BR_IND_JMP : PMUDBG_BR_JMP;
	case ZYDIS_MNEMONIC_RET:
		return PMUDBG_BR_RET;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
		return PMUDBG_BR_SYSCALL;
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_SYSEXIT:
		return PMUDBG_BR_SYSRET;
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_INTO:
		return PMUDBG_BR_INT;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
		return PMUDBG_BR_IRET;
	case ZYDIS_MNEMONIC_XBEGIN:	/* Zydis files these under branches; an LBR does not */
	case ZYDIS_MNEMONIC_XEND:
		return PMUDBG_BR_NONE;
	default:
		return insn->meta.category == ZYDIS_CATEGORY_COND_BR ? PMUDBG_BR_COND :
								       PMUDBG_BR_NONE;
	}
}

/* REX2, erets and eretu, which Zydis 4.0 rejects. insn-cases.h covers them. */
static inline bool oracle_predates(const u8 *text, size_t size, bool is64)
{
	static const char prefixes[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
	bool rep = false;

	for (; is64 && size; text++, size--) {
		if (*text == 0xd5 || (rep && size >= 3 && !memcmp(text, "\x0f\x01\xca", 3)))
			return true;
		if ((*text & 0xf0) != 0x40 && !memchr(prefixes, *text, strlen(prefixes)))
			break;
		rep |= *text == 0xf2 || *text == 0xf3;
	}
	return false;
}

/* NULL, or how the classifier differs from Zydis. Zydis's length, or 0, goes to @length. */
static inline const char *oracle_compare(const u8 *text, size_t size, bool is64, size_t *length)
{
	const u64 address = 0x12345678;
	struct pmudbg_insn ours = pmudbg_insn_decode(text, size, is64);
	ZydisDecoder decoder = oracle_decoder(is64);
	ZydisDecodedInstruction insn;
	u64 target;

	*length = 0;
	if (!oracle_decode(&decoder, text, size, &insn)) {
		/* Of an invalid instruction, each may notice first that it is invalid, or short. */
		if (ours.type == PMUDBG_BR_NONE || oracle_predates(text, size, is64))
			return NULL;
		return ours.type == PMUDBG_BR_UNKNOWN && size < PMUDBG_INSN_MAX ? NULL : "validity";
	}

	*length = insn.length;
	if (ours.type != oracle_type(&insn))
		return "type";
	if (ours.length != insn.length)
		return "length";
	if (ours.type == PMUDBG_BR_NONE)
		return NULL;
	if (!ours.target != !insn.raw.imm[0].is_relative)
		return "directness";

	target = address + insn.length + insn.raw.imm[0].value.s;
	if (!is64)
		target &= GENMASK_ULL(insn.raw.imm[0].size == 16 ? 15 : 31, 0);
	if (ours.target && pmudbg_insn_target(ours, text, address, is64) != target)
		return "target";
	return NULL;
}

#endif /* SELFTESTS_ORACLE_H */
