/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds known phrases in text, whatever stands around them and however it was wrapped.
 * Lines are laid end to end in a window, so that a wrap inside a word is not seen at
 * all. Only numbers and names, which a line's end may also finish, look at the lines.
 */
#ifndef PMUDBG_INPUT_PHRASE_H
#define PMUDBG_INPUT_PHRASE_H

#include "input/stamp.h"

#define PHRASE_MAX_NUMBERS	3
#define PHRASE_TEXT_SIZE	200

struct phrase_scanner;

/*
 * A pattern starts with four plain characters, and matches any case. A space in it
 * stands for any blanks, or none.
 *	%c, %p	a CPU and a pid, in decimal
 *	%m, %x	an MSR's address and its value, in hexadecimal, with or without 0x
 *	%v	a value as a dump has it: 16 digits, or 0x and fewer, or "fault"
 *	%d, %h	any other decimal or hexadecimal number
 *	%w	letters and digits
 *	%t	a name, up to a blank or a comma
 *	%n	the shortest text after which the rest of the pattern matches
 *	%s	the rest of the line
 * The text of the last two is still searched for other phrases.
 */
struct captures {
	const char *pattern;
	const void *row;		/* as given to phrase_add() */
	unsigned long line;		/* where it starts */
	size_t column_end;		/* where it ends, in that line without its quoting */

	bool has_cpu, has_pid, has_msr, has_value;
	bool fault;			/* %v */
	u64 cpu, pid, msr, value;
	u64 number[PHRASE_MAX_NUMBERS];	/* each %d and %h, in order */
	unsigned int nr_numbers;
	char text[PHRASE_TEXT_SIZE];	/* %w, in lower case, or %t, %n or %s */
};

enum phrase_doubt {
	PHRASE_CUT,		/* a line ends in the middle of a phrase, or garbles it */
	PHRASE_UNENDED,		/* the last line has no newline, and no phrase that is surely whole */
	PHRASE_JOINED,		/* the next line was taken for the rest, with nothing to confirm it */
};

typedef void phrase_found_t(void *data, const struct captures *got);
typedef void phrase_doubt_t(void *data, enum phrase_doubt doubt, unsigned long line);

struct phrase_scanner *phrase_new(phrase_doubt_t *doubt, void *data);
/* Of the phrases that match at one place, the one that was added first wins. */
void phrase_add(struct phrase_scanner *scanner, const char *pattern, phrase_found_t *found,
		const void *row);

/* A phrase is found only once enough text has followed it, or in one of the next two. */
void phrase_add_line(struct phrase_scanner *scanner, const char *line, size_t length,
		     unsigned long number);
/* Finds those that no further line could change. */
void phrase_catch_up(struct phrase_scanner *scanner);
/* Finds all. @unended says that the last line had no newline. */
void phrase_flush(struct phrase_scanner *scanner, bool unended);

/* For a phrase_found_t: its line's stamp, if any, and up to @size - 1 bytes from before it. */
void phrase_stamp(const struct phrase_scanner *scanner, struct stamp *stamp);
void phrase_before(const struct phrase_scanner *scanner, char *text, size_t size);

/* The phrase as its pattern spells it, with what was captured. */
char *phrase_format(const struct captures *got);

/* The length of the indentation and mail quoting at the start of @line. */
size_t quoting_length(const char *line, size_t length);

#endif /* PMUDBG_INPUT_PHRASE_H */
