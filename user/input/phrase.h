/* SPDX-License-Identifier: GPL-2.0 */
/* Finds known phrases in text, whatever stands around them and however it was wrapped. */
#ifndef PMUDBG_INPUT_PHRASE_H
#define PMUDBG_INPUT_PHRASE_H

#include "core/util.h"

#define PHRASE_MAX_NUMBERS	3
#define PHRASE_MAX_LENGTH	512

struct captures {
	int kind;			/* the phrase's own */
	unsigned long line;		/* where it starts */
	u64 number[PHRASE_MAX_NUMBERS];	/* each %d and %x, in order */
	u64 value;			/* %v */
	bool fault;
	char word[24];			/* %w, in lower case */
	char rest[200];			/* %s */
};

/*
 * A pattern is in lower case, starts with two plain characters and matches any
 * case. A space in it stands for any blanks, or none.
 *	%d, %x	a decimal or a hexadecimal number
 *	%v	a register's value: 16 digits, or 0x and fewer, or "fault"
 *	%w	a word
 *	%s	the rest of the line, which is still searched for other phrases
 */
struct phrase {
	const char *pattern;
	void (*found)(void *data, const struct captures *got);
	int kind;
};

struct phrase_scanner {
	const struct phrase *phrases;
	void *data;
	/* By two characters: 1 + the index of the first phrase that starts so, or 0. */
	u8 first[256][256];
	/* A phrase that the end of its line cut short. */
	char held[PHRASE_MAX_LENGTH];
	size_t nr_held;
	unsigned long line;	/* of the phrase being tried */
};

/* @phrases ends with an empty entry. Of those that match at one place, the first wins. */
void phrase_init(struct phrase_scanner *scanner, const struct phrase *phrases, void *data);
void phrase_scan(struct phrase_scanner *scanner, const char *line, size_t length,
		 unsigned long number);
void phrase_finish(struct phrase_scanner *scanner);

/* The length of the indentation and mail quoting at the start of @line. */
size_t quoting_length(const char *line, size_t length);

#endif /* PMUDBG_INPUT_PHRASE_H */
