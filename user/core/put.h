/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing numbers with printf() would take longer than everything else that is done
 * for a branch record. Like stpcpy(), these return the end of what they wrote.
 */
#ifndef PMUDBG_PUT_H
#define PMUDBG_PUT_H

#include <endian.h>

#include "core/util.h"

#define put_literal(out, text)	((char *)mempcpy(out, "" text, sizeof(text) - 1))

/* Spreads the eight digits of @value over the bytes of a word, and turns them all to ASCII. */
static inline void put_eight_digits(char *out, u32 value)
{
	const u64 each = 0x0101010101010101;
	u64 word = value;

	word = (word | word << 16) & 0x0000ffff0000ffff;
	word = (word | word << 8) & 0x00ff00ff00ff00ff;
	word = (word | word << 4) & 0x0f * each;
	word += '0' * each + ((word + 6 * each) >> 4 & each) * ('a' - '9' - 1);
	word = htobe64(word);
	memcpy(out, &word, sizeof(word));
}

/* With its 0x. It needs room for all 16 digits. */
static inline char *put_hex(char *out, u64 value)
{
	unsigned int zeros = __builtin_clzll(value | 1) / 4;

	out = put_literal(out, "0x");
	value <<= 4 * zeros;
	put_eight_digits(out, value >> 32);
	put_eight_digits(out + 8, value);
	return out + 16 - zeros;
}

static inline char *put_decimal(char *out, u64 value)
{
	char *end = out + 1;

	for (u64 rest = value / 10; rest; rest /= 10)
		end++;
	for (char *digit = end; digit > out; value /= 10)
		*--digit = '0' + value % 10;
	return end;
}

#endif /* PMUDBG_PUT_H */
