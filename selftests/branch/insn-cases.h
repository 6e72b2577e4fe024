/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions encoded from the Intel SDM and Intel's APX and FRED specifications. */
#ifndef SELFTESTS_INSN_CASES_H
#define SELFTESTS_INSN_CASES_H

#include <linux/pmudbg.h>

#include "lib/base.h"

struct insn_case {
	const char *name;
	unsigned int mode;	/* 32 or 64 */
	enum pmudbg_branch_type type;
	bool valid;		/* it runs, and its length is size */
	bool direct;		/* it has a target */
	bool absolute;
	s64 target;		/* from its end, or from 0 if absolute */
	size_t size;
	const char *bytes;
};

#define INSN_CASE(mode_, type_, name_, bytes_, ...) { .name = name_, .mode = mode_,	\
	.type = PMUDBG_BR_##type_, .size = sizeof(bytes_) - 1, .bytes = bytes_, __VA_ARGS__ }
#define VALID(mode, type, name, bytes)	INSN_CASE(mode, type, name, bytes, .valid = true)
#define DIRECT(mode, type, name, bytes, offset) \
	INSN_CASE(mode, type, name, bytes, .valid = true, .direct = true, .target = offset)
#define INVALID(mode, name, bytes)	INSN_CASE(mode, NONE, name, bytes)

#define SEVEN_CS	"\x2e\x2e\x2e\x2e\x2e\x2e\x2e"

static const struct insn_case insn_cases[] = {
	DIRECT(64, COND, "jne rel8", "\x75\xf0", -16),
	DIRECT(64, COND, "je rel32", "\x0f\x84\x00\x01\x00\x00", 256),
	DIRECT(64, COND, "je with a hint", "\x3e\x74\x05", 5),
	DIRECT(64, COND, "loop", "\xe2\xfe", -2),
	DIRECT(64, COND, "jecxz", "\x67\xe3\x10", 16),
	DIRECT(64, JMP, "jmp rel8", "\xeb\x7f", 127),
	DIRECT(64, JMP, "bnd jmp rel32", "\xf2\xe9\x00\xff\xff\xff", -256),
	DIRECT(64, CALL, "call", "\xe8\x00\x00\x01\x00", 0x10000),
	DIRECT(64, CALL, "cs call", "\x2e\xe8\x01\x00\x00\x00", 1),
	DIRECT(64, CALL, "the call of a TLS sequence", "\x66\x66\x48\xe8\x10\x00\x00\x00", 16),
	DIRECT(64, CALL, "call, with 66 ignored", "\x66\xe8\x00\x00\x01\x00", 0x10000),
	DIRECT(64, ZERO_CALL, "call to the next", "\xe8\x00\x00\x00\x00", 0),
	DIRECT(64, ZERO_CALL, "addr32 call to the next", "\x67\xe8\x00\x00\x00\x00", 0),
	VALID(64, IND_CALL, "call *%rax", "\xff\xd0"),
	VALID(64, IND_CALL, "call *%r11", "\x41\xff\xd3"),
	VALID(64, IND_CALL, "call *disp(%rip)", "\xff\x15\x10\x00\x00\x00"),
	VALID(64, IND_CALL, "lcall *(%rax)", "\xff\x18"),
	VALID(64, IND_JMP, "notrack jmp *%rax", "\x3e\xff\xe0"),
	VALID(64, IND_JMP, "bnd jmp *disp(%rip)", "\xf2\xff\x25\x10\x00\x00\x00"),
	VALID(64, IND_JMP, "jmp *table(,%rax,8)", "\xff\x24\xc5\x00\x20\x40\x00"),
	VALID(64, IND_JMP, "ljmp *8(%rsp)", "\x48\xff\x6c\x24\x08"),
	VALID(64, RET, "ret", "\xc3"),
	VALID(64, RET, "repz ret", "\xf3\xc3"),
	VALID(64, RET, "ret $8", "\xc2\x08\x00"),
	VALID(64, RET, "lretq", "\x48\xcb"),
	VALID(64, RET, "lret $8", "\xca\x08\x00"),
	VALID(64, RET, "ret of 15 bytes", SEVEN_CS SEVEN_CS "\xc3"),
	VALID(64, SYSCALL, "syscall", "\x0f\x05"),
	VALID(64, SYSCALL, "sysenter", "\x0f\x34"),
	VALID(64, SYSRET, "sysretq", "\x48\x0f\x07"),
	VALID(64, SYSRET, "sysexit", "\x0f\x35"),
	VALID(64, INT, "int3", "\xcc"),
	VALID(64, INT, "int $0x80", "\xcd\x80"),
	VALID(64, INT, "int1", "\xf1"),
	VALID(64, IRET, "iretq", "\x48\xcf"),
	VALID(64, IRET, "uiret", "\xf3\x0f\x01\xec"),
	VALID(64, IRET, "erets", "\xf2\x0f\x01\xca"),
	VALID(64, IRET, "eretu", "\xf3\x0f\x01\xca"),

	VALID(64, NONE, "clac", "\x0f\x01\xca"),
	VALID(64, NONE, "endbr64", "\xf3\x0f\x1e\xfa"),
	VALID(64, NONE, "push (%rax)", "\xff\x30"),
	VALID(64, NONE, "xbegin", "\xc7\xf8\x10\x00\x00\x00"),
	VALID(64, NONE, "xabort", "\xc6\xf8\x01"),
	VALID(64, NONE, "vmcall", "\x0f\x01\xc1"),
	VALID(64, NONE, "sha256rnds2, CB in the 0F 38 map", "\x0f\x38\xcb\xc1"),
	/* Linux takes each of these for a branch. */
	VALID(64, NONE, "vzeroupper", "\xc5\xf8\x77"),
	VALID(64, NONE, "vpcmpeqb", "\xc5\xfd\x74\xc1"),
	VALID(64, NONE, "vpor", "\xc5\xfd\xeb\xc1"),
	VALID(64, NONE, "vcmpps", "\xc5\xfc\xc2\xc1\x00"),
	VALID(64, NONE, "vpsubsb", "\xc5\xfd\xe8\xc1"),
	VALID(64, NONE, "vfmsub132ps", "\xc4\xe2\x7d\x9a\xc1"),
	VALID(64, NONE, "vgf2p8affineqb", "\xc4\xe3\xfd\xce\xc1\x00"),
	VALID(64, NONE, "vmovdqu64 to memory", "\x62\xf1\xfe\x48\x7f\x07"),
	VALID(64, NONE, "vpcomb, in XOP", "\x8f\xe8\x78\xcc\xc1\x00"),

	INVALID(64, "lock jmp", "\xf0\xff\x20"),
	INVALID(64, "lock ret", "\xf0\xc3"),
	INVALID(64, "lcall through a register", "\xff\xd8"),
	INVALID(64, "ljmp through a register", "\xff\xe8"),
	INVALID(64, "direct lcall", "\x9a\x00\x10\x00\x00\x23\x00"),
	INVALID(64, "direct ljmp", "\xea\x00\x10\x00\x00\x23\x00"),
	INVALID(64, "into", "\xce"),
	INVALID(64, "ret of 16 bytes", SEVEN_CS SEVEN_CS "\x2e\xc3"),
	INVALID(64, "jmp of 16 bytes", SEVEN_CS SEVEN_CS "\xeb\x00"),

	/* APX */
	VALID(64, IND_CALL, "call *%r16", "\xd5\x10\xff\xd0"),
	VALID(64, IND_JMP, "notrack jmp *%r31", "\x3e\xd5\x11\xff\xe7"),
	VALID(64, IND_JMP, "jmp *8(%r20)", "\xd5\x10\xff\x64\x24\x08"),
	VALID(64, RET, "ret with REX2", "\xd5\x00\xc3"),
	VALID(64, SYSCALL, "syscall with REX2", "\xd5\x80\x05"),
	INSN_CASE(64, JMP, "jmpabs", "\xd5\x00\xa1\x00\x10\x32\x54\x76\x7f\x00\x00", .valid = true,
		  .direct = true, .absolute = true, .target = 0x7f7654321000),
	VALID(64, NONE, "bswap %r27d", "\xd5\x91\xcb"),
	VALID(64, NONE, "pop %fs with REX2", "\xd5\x80\xa1"),
	VALID(64, NONE, "movabs to %r16", "\xd5\x18\xb8\x01\x02\x03\x04\x05\x06\x07\x08"),
	VALID(64, NONE, "push2, FF /6 in EVEX", "\x62\xf4\x7c\x18\xff\xf3"),
	VALID(64, NONE, "add $imm32 in EVEX", "\x62\xf4\x7c\x18\x81\xc1\x01\x02\x03\x04"),
	VALID(64, NONE, "add $imm16 in EVEX", "\x62\xf4\x7d\x18\x81\xc1\x01\x02"),
	VALID(64, NONE, "neg in EVEX", "\x62\xf4\x7c\x18\xf7\xd9"),
	VALID(64, NONE, "shld $imm8 in EVEX", "\x62\xf4\x7c\x18\x24\xd1\x04"),
	INVALID(64, "jcc rel8 with REX2", "\xd5\x00\x74\x00"),
	INVALID(64, "jcc rel32 with REX2", "\xd5\x80\x84\x00\x00\x00\x00"),
	INVALID(64, "call with REX2", "\xd5\x00\xe8\x01\x00\x00\x00"),
	INVALID(64, "sysenter with REX2", "\xd5\x80\x34"),
	INVALID(64, "REX before REX2", "\x48\xd5\x00\xff\xd0"),
	INVALID(64, "0F after REX2", "\xd5\x00\x0f\x05"),
	INVALID(64, "jmpabs with W set", "\xd5\x08\xa1\x00\x00\x00\x00\x00\x00\x00\x00"),
	INVALID(64, "jmpabs with 66", "\x66\xd5\x00\xa1\x00\x00\x00\x00\x00\x00\x00\x00"),

	VALID(32, NONE, "dec %eax, which is REX.W in 64-bit mode", "\x48"),
	VALID(32, NONE, "aad, which is REX2", "\xd5\x0a"),
	VALID(32, NONE, "lds, which is VEX", "\xc5\x38"),
	VALID(32, NONE, "vzeroupper", "\xc5\xf8\x77"),
	VALID(32, CALL, "direct lcall", "\x9a\x00\x10\x00\x00\x23\x00"),
	VALID(32, JMP, "direct ljmp", "\xea\x00\x10\x00\x00\x23\x00"),
	VALID(32, JMP, "16-bit direct ljmp", "\x66\xea\x00\x10\x23\x00"),
	VALID(32, INT, "into", "\xce"),
	VALID(32, IND_CALL, "call *%gs:0x10", "\x65\xff\x15\x10\x00\x00\x00"),
	VALID(32, IND_JMP, "jmp through a 16-bit address", "\x67\xff\x26\x00\x10"),
	DIRECT(32, CALL, "call", "\xe8\xf0\xff\xff\xff", -16),
	DIRECT(32, ZERO_CALL, "16-bit call to the next", "\x66\xe8\x00\x00", 0),
	INVALID(32, "uiret", "\xf3\x0f\x01\xec"),
};

#endif /* SELFTESTS_INSN_CASES_H */
