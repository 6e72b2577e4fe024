/* SPDX-License-Identifier: GPL-2.0 */
/* The one-byte and 0F opcode maps, after the Intel SDM, volume 2, appendix A. */
#ifndef PMUDBG_BRANCH_OPCODES_H
#define PMUDBG_BRANCH_OPCODES_H

#include "lib/branch-insn.h"

enum {
	OP_MODRM	= 1 << 0,
	OP_PREFIX	= 1 << 1,
	OP_NOT_64	= 1 << 2,	/* invalid in 64-bit mode */
	OP_IRREGULAR	= 1 << 3,	/* the decoder knows this opcode by number */
	OP_SHRINKS	= 1 << 4,	/* a 16-bit operand size takes 2 bytes off the immediate */
};

/* Without these, the first byte or two tell all there is to know. */
#define OP_NEEDS_DECODING	(OP_MODRM | OP_PREFIX | OP_NOT_64 | OP_IRREGULAR)

/* An opcode of the 0F map is this plus its second byte. */
#define MAP_0F	0x100

struct opcode {
	u8 type;
	u8 flags;
	u8 imm_size;	/* with a 32-bit operand size */
	u8 target;
};

#define OTHER(flags, imm)	{ PMUDBG_BR_NONE, flags, imm, PMUDBG_TARGET_NONE }
#define BRANCH(type, flags, imm) { PMUDBG_BR_##type, flags, imm, PMUDBG_TARGET_NONE }
#define REL8(type)		{ PMUDBG_BR_##type, 0, 1, PMUDBG_TARGET_RELATIVE }
#define REL32(type)		{ PMUDBG_BR_##type, OP_SHRINKS, 4, PMUDBG_TARGET_RELATIVE }

#define BARE		OTHER(0, 0)
#define IMM8		OTHER(0, 1)
#define IMM32		OTHER(OP_SHRINKS, 4)
#define MODRM		OTHER(OP_MODRM, 0)
#define MODRM_IMM8	OTHER(OP_MODRM, 1)
#define MODRM_IMM32	OTHER(OP_MODRM | OP_SHRINKS, 4)
#define PREFIX		OTHER(OP_PREFIX, 0)

static const struct opcode opcodes[2 * MAP_0F] = {
	[0x00] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, BARE, BARE,
	[0x08] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, BARE, OTHER(OP_IRREGULAR, 0),
	[0x10] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, BARE, BARE,
	[0x18] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, BARE, BARE,
	[0x20] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, PREFIX, BARE,
	[0x28] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, PREFIX, BARE,
	[0x30] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, PREFIX, BARE,
	[0x38] = MODRM, MODRM, MODRM, MODRM, IMM8, IMM32, PREFIX, BARE,
	[0x40 ... 0x4f] = OTHER(OP_IRREGULAR, 0),			/* REX, or inc and dec */
	[0x50 ... 0x61] = BARE,
	[0x62] = OTHER(OP_MODRM | OP_IRREGULAR, 0),			/* EVEX, or bound */
	[0x63] = MODRM,
	[0x64 ... 0x67] = PREFIX,
	[0x68] = IMM32, MODRM_IMM32, IMM8, MODRM_IMM8,
	[0x6c ... 0x6f] = BARE,
	[0x70 ... 0x7f] = REL8(COND),
	[0x80] = MODRM_IMM8, MODRM_IMM32, MODRM_IMM8, MODRM_IMM8,
	[0x84 ... 0x8e] = MODRM,
	[0x8f] = OTHER(OP_MODRM | OP_IRREGULAR, 0),			/* XOP, or pop */
	[0x90 ... 0x99] = BARE,
	[0x9a] = BRANCH(CALL, OP_NOT_64 | OP_SHRINKS, 6),
	[0x9b ... 0x9f] = BARE,
	[0xa0 ... 0xa3] = OTHER(OP_IRREGULAR, 0),			/* mov with an address */
	[0xa4 ... 0xa7] = BARE,
	[0xa8] = IMM8, IMM32,
	[0xaa ... 0xaf] = BARE,
	[0xb0 ... 0xb7] = IMM8,
	[0xb8 ... 0xbf] = OTHER(OP_IRREGULAR | OP_SHRINKS, 4),		/* mov, up to 64 bits */
	[0xc0 ... 0xc1] = MODRM_IMM8,
	[0xc2] = BRANCH(RET, 0, 2),
	[0xc3] = BRANCH(RET, 0, 0),
	[0xc4 ... 0xc5] = OTHER(OP_MODRM | OP_IRREGULAR, 0),		/* VEX, or les and lds */
	[0xc6] = MODRM_IMM8, MODRM_IMM32, OTHER(0, 3), BARE,
	[0xca] = BRANCH(RET, 0, 2),
	[0xcb] = BRANCH(RET, 0, 0),
	[0xcc] = BRANCH(INT, 0, 0),
	[0xcd] = BRANCH(INT, 0, 1),
	[0xce] = BRANCH(INT, OP_NOT_64, 0),
	[0xcf] = BRANCH(IRET, 0, 0),
	[0xd0 ... 0xd3] = MODRM,
	[0xd4] = IMM8,
	[0xd5] = OTHER(OP_IRREGULAR, 1),				/* REX2, or aad */
	[0xd6 ... 0xd7] = BARE,
	[0xd8 ... 0xdf] = MODRM,
	[0xe0 ... 0xe3] = REL8(COND),
	[0xe4 ... 0xe7] = IMM8,
	[0xe8] = REL32(CALL),
	[0xe9] = REL32(JMP),
	[0xea] = BRANCH(JMP, OP_NOT_64 | OP_SHRINKS, 6),
	[0xeb] = REL8(JMP),
	[0xec ... 0xef] = BARE,
	[0xf0] = PREFIX,
	[0xf1] = BRANCH(INT, 0, 0),
	[0xf2 ... 0xf3] = PREFIX,
	[0xf4 ... 0xf5] = BARE,
	[0xf6] = OTHER(OP_MODRM | OP_IRREGULAR, 1),			/* test alone has an imm */
	[0xf7] = OTHER(OP_MODRM | OP_IRREGULAR | OP_SHRINKS, 4),
	[0xf8 ... 0xfd] = BARE,
	[0xfe] = MODRM,
	[0xff] = OTHER(OP_MODRM | OP_IRREGULAR, 0),			/* indirect call and jmp */

	[0x100] = MODRM,
	[0x101] = OTHER(OP_MODRM | OP_IRREGULAR, 0),			/* uiret, erets and eretu */
	[0x102] = MODRM, MODRM, BARE,
	[0x105] = BRANCH(SYSCALL, 0, 0),
	[0x106] = BARE,
	[0x107] = BRANCH(SYSRET, 0, 0),
	[0x108 ... 0x10c] = BARE,
	[0x10d] = MODRM, BARE, MODRM_IMM8,
	[0x110 ... 0x11f] = MODRM,
	[0x120 ... 0x123] = IMM8,					/* ModRM's mod is ignored */
	[0x124 ... 0x127] = BARE,
	[0x128 ... 0x12f] = MODRM,
	[0x130 ... 0x133] = BARE,
	[0x134] = BRANCH(SYSCALL, 0, 0),
	[0x135] = BRANCH(SYSRET, 0, 0),
	[0x136 ... 0x137] = BARE,
	[0x138] = OTHER(OP_MODRM | OP_IRREGULAR, 0), BARE,		/* the three-byte maps */
	[0x13a] = OTHER(OP_MODRM | OP_IRREGULAR, 1),
	[0x13b ... 0x13f] = BARE,
	[0x140 ... 0x16f] = MODRM,
	[0x170 ... 0x173] = MODRM_IMM8,
	[0x174 ... 0x176] = MODRM,
	[0x177] = BARE,
	[0x178] = OTHER(OP_MODRM | OP_IRREGULAR, 0),			/* vmread, extrq, insertq */
	[0x179 ... 0x17f] = MODRM,
	[0x180 ... 0x18f] = REL32(COND),
	[0x190 ... 0x19f] = MODRM,
	[0x1a0] = BARE, BARE, BARE, MODRM, MODRM_IMM8, MODRM, MODRM, MODRM,
	[0x1a8] = BARE, BARE, BARE, MODRM, MODRM_IMM8, MODRM, MODRM, MODRM,
	[0x1b0 ... 0x1b9] = MODRM,
	[0x1ba] = MODRM_IMM8,
	[0x1bb ... 0x1c1] = MODRM,
	[0x1c2] = MODRM_IMM8, MODRM, MODRM_IMM8, MODRM_IMM8, MODRM_IMM8, MODRM,
	[0x1c8 ... 0x1cf] = BARE,
	[0x1d0 ... 0x1ff] = MODRM,
};

#endif /* PMUDBG_BRANCH_OPCODES_H */
