// SPDX-License-Identifier: GPL-2.0
#include "lib/branch-opcodes.h"

#define REX_W		0x08
#define REX2_MAP_0F	0x80
/* The longest instruction without a prefix or a ModRM byte: jcc rel32. */
#define PLAIN_MAX	6

struct decoder {
	const u8 *text;
	unsigned int size;
	unsigned int next;	/* may run past size */
	bool is64;
	bool invalid;
	bool lock, operand_prefix, address_prefix, rex2;
	u8 rep;			/* the last F2 or F3 */
	u8 rex;			/* REX, or the payload of REX2 */
	u8 modrm;
	unsigned int code;	/* index into opcodes[] */
	struct opcode op;
};

/* Past the end there are zeros; whether any were taken is checked once, in finish(). */
static u8 peek(const struct decoder *d)
{
	return d->next < d->size ? d->text[d->next] : 0;
}

static u8 take(struct decoder *d)
{
	u8 byte = peek(d);

	d->next++;
	return byte;
}

/* Returns the first byte that is not a prefix. */
static u8 take_prefixes(struct decoder *d)
{
	for (;;) {
		u8 byte = take(d);

		if (d->is64 && (byte & 0xf0) == 0x40) {
			d->rex = byte;
			continue;
		}
		if (!(opcodes[byte].flags & OP_PREFIX))
			return byte;

		d->rex = 0;	/* it counts only right before the opcode */
		d->lock |= byte == 0xf0;
		d->operand_prefix |= byte == 0x66;
		d->address_prefix |= byte == 0x67;
		if (byte == 0xf2 || byte == 0xf3)
			d->rep = byte;
	}
}

static void take_rex2_opcode(struct decoder *d)
{
	/* Rows of 16 opcodes that take no REX2. All the relative branches are in them. */
	const u32 reserved_rows = BIT(0x4) | BIT(0x7) | BIT(0xa) | BIT(0xe) | BIT(0x13) | BIT(0x18);
	bool after_rex = d->rex;

	d->rex2 = true;
	d->rex = take(d);
	d->code = take(d) + (d->rex & REX2_MAP_0F ? MAP_0F : 0);
	d->op = opcodes[d->code];

	if (d->code == 0xa1) {
		d->op = (struct opcode){ PMUDBG_BR_JMP, 0, 8, PMUDBG_TARGET_ABSOLUTE };	/* JMPABS */
		d->invalid = d->rex & REX_W || d->operand_prefix || d->address_prefix || d->rep;
	} else {
		d->invalid = reserved_rows & BIT(d->code >> 4) || d->op.flags & OP_PREFIX ||
			     d->code == 0x0f;
	}
	d->invalid |= after_rex;
}

/* In 32-bit mode these bytes are older instructions, unless what follows would be invalid there. */
static bool starts_vector_prefix(const struct decoder *d)
{
	if (d->code == 0x8f)
		return (peek(d) & 0x1f) >= 8;
	return d->is64 || peek(d) >= 0xc0;
}

/* APX's EVEX map 4 keeps the immediates of the one-byte opcodes that it promotes. */
static void use_promoted_opcode(struct decoder *d, u8 code)
{
	if (code == 0x24 || code == 0x2c) {		/* shld, shrd */
		d->op.imm_size = 1;
	} else if (opcodes[code].flags & OP_MODRM && opcodes[code].imm_size) {
		d->code = code;
		d->op = opcodes[code];
	}
}

/* VEX, EVEX and XOP encode no branch, whatever their opcode means in another map. */
static void take_vector_opcode(struct decoder *d)
{
	static const u8 imm_sizes[32] = { [3] = 1, [7] = 4, [8] = 1, [10] = 4 };
	bool evex = d->code == 0x62, two_bytes = d->code == 0xc5;
	u8 first = take(d), second = two_bytes ? 0 : take(d);
	u8 map = two_bytes ? 1 : first & (evex ? 0x07 : 0x1f);
	u8 code;

	d->next += evex;
	code = take(d);
	d->op = (struct opcode)OTHER(OP_MODRM, imm_sizes[map]);

	if (map == 1 && code == 0x77) {			/* vzeroupper, vzeroall */
		d->op.flags = 0;
	} else if (map == 1) {
		d->op.imm_size = opcodes[MAP_0F + code].imm_size == 1;
	} else if (map == 4 && evex) {
		d->rex = second & 0x80 ? REX_W : 0;
		d->operand_prefix = (second & 3) == 1;
		use_promoted_opcode(d, code);
	}
}

/* Settles what the table cannot say of an opcode, up to its ModRM byte. */
static void take_irregular_opcode(struct decoder *d)
{
	switch (d->code) {
	case 0x62:
	case 0x8f:
	case 0xc4:
	case 0xc5:
		if (d->rex2)
			d->invalid |= d->code != 0x8f;
		else if (starts_vector_prefix(d))
			take_vector_opcode(d);
		break;
	case 0xa0 ... 0xa3:
		d->op.imm_size = (d->is64 ? 8 : 4) >> d->address_prefix;
		break;
	case 0xb8 ... 0xbf:
		if (d->rex & REX_W)
			d->op.imm_size = 8;
		break;
	case MAP_0F + 0x38:
	case MAP_0F + 0x3a:
		d->next++;
		break;
	case MAP_0F + 0x78:
		if (d->operand_prefix || d->rep)
			d->op.imm_size = 2;
		break;
	}
}

static void take_opcode(struct decoder *d)
{
	u8 byte = take_prefixes(d);

	if (byte == 0xd5 && d->is64) {
		take_rex2_opcode(d);
	} else {
		d->code = byte == 0x0f ? MAP_0F + take(d) : byte;
		d->op = opcodes[d->code];
	}
	d->invalid |= d->is64 && d->op.flags & OP_NOT_64;
	if (d->op.flags & OP_IRREGULAR)
		take_irregular_opcode(d);
}

static void take_modrm(struct decoder *d)
{
	u8 mod, base;

	d->modrm = take(d);
	mod = d->modrm >> 6;
	base = d->modrm & 7;
	if (mod == 3)
		return;

	if (!d->is64 && d->address_prefix) {
		d->next += !mod && base == 6 ? 2 : mod;
		return;
	}
	if (base == 4)
		base = take(d) & 7;
	d->next += mod == 2 || (!mod && base == 5) ? 4 : mod;
}

/* Some opcodes stand for several instructions, which the ModRM byte tells apart. */
static void resolve_group(struct decoder *d)
{
	u8 reg = d->modrm >> 3 & 7;

	switch (d->code) {
	case 0xf6:
	case 0xf7:
		if (reg >= 2)
			d->op = (struct opcode)MODRM;
		break;
	case 0xff:
		if (reg < 2 || reg > 5)
			break;
		d->op.type = reg < 4 ? PMUDBG_BR_IND_CALL : PMUDBG_BR_IND_JMP;
		d->invalid |= reg & 1 && d->modrm >= 0xc0;	/* a far pointer is in memory */
		break;
	case MAP_0F + 0x01:
		if (d->is64 && ((d->modrm == 0xca && d->rep) ||		/* erets, eretu */
				(d->modrm == 0xec && d->rep == 0xf3)))	/* uiret */
			d->op.type = PMUDBG_BR_IRET;
		break;
	}
}

static u8 immediate_size(const struct decoder *d)
{
	/* Intel ignores the prefix on a near branch in 64-bit mode. */
	bool ignored = d->rex & REX_W || (d->is64 && d->op.target);

	return d->op.imm_size - (d->op.flags & OP_SHRINKS && d->operand_prefix && !ignored ? 2 : 0);
}

/* The immediate of an instruction that is all there, sign-extended. */
static s64 immediate(struct pmudbg_insn insn, const u8 *text)
{
	const u8 *byte = text + insn.length - 1;
	u64 value = (s8)*byte;

	for (unsigned int i = 1; i < insn.imm_size; i++)
		value = value << 8 | *--byte;
	return value;
}

static struct pmudbg_insn finish(const struct decoder *d)
{
	u8 imm_size = immediate_size(d);
	struct pmudbg_insn insn = { d->op.type, d->next + imm_size, imm_size, d->op.target };

	if (insn.length > d->size && d->size < PMUDBG_INSN_MAX)
		return (struct pmudbg_insn){ .type = PMUDBG_BR_UNKNOWN };
	if (insn.length > d->size || d->invalid || (d->lock && insn.type != PMUDBG_BR_NONE))
		return (struct pmudbg_insn){ .type = PMUDBG_BR_NONE };
	if (d->code == 0xe8 && !immediate(insn, d->text))
		insn.type = PMUDBG_BR_ZERO_CALL;
	return insn;
}

/* Not inlined, so that the plain case sets up no stack frame. */
static __attribute__((__noinline__))
struct pmudbg_insn decode_fully(const u8 *text, size_t size, bool is64)
{
	struct decoder d = {
		.text = text,
		.size = size < PMUDBG_INSN_MAX ? size : PMUDBG_INSN_MAX,
		.is64 = is64,
	};

	take_opcode(&d);
	if (d.op.flags & OP_MODRM) {
		take_modrm(&d);
		resolve_group(&d);
	}
	return finish(&d);
}

/*
 * Nearly all branches have no prefix and no ModRM byte. Their kinds come in an
 * order that no predictor learns, so arithmetic tells them apart, not jumps.
 */
struct pmudbg_insn pmudbg_insn_decode(const u8 *text, size_t size, bool is64)
{
	unsigned int escaped;
	struct opcode op;
	u32 displacement;

	if (unlikely(size < PLAIN_MAX))
		return decode_fully(text, size, is64);

	/* Written as ==, this compiles to a sete that waits for the last call's result. */
	escaped = ((text[0] ^ 0x0fU) - 1) >> 31;
	op = opcodes[escaped * MAP_0F + text[escaped]];
	if (unlikely(op.flags & OP_NEEDS_DECODING))
		return decode_fully(text, size, is64);

	memcpy(&displacement, text + 1, sizeof(displacement));
	op.type += !((text[0] ^ 0xe8) | displacement) * (PMUDBG_BR_ZERO_CALL - PMUDBG_BR_CALL);
	return (struct pmudbg_insn){ op.type, 1 + escaped + op.imm_size, op.imm_size, op.target };
}

u64 pmudbg_insn_target(struct pmudbg_insn insn, const u8 *text, u64 address, bool is64)
{
	u64 target = immediate(insn, text);

	if (insn.target == PMUDBG_TARGET_RELATIVE)
		target += address + insn.length;
	if (is64)
		return target;
	return insn.imm_size == 2 ? (u16)target : (u32)target;
}
