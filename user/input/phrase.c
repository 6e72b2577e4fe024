// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "input/phrase.h"

/* Stands where a held phrase meets its next line. A wrap may fall inside a word. */
#define JOINT		'\n'
#define VALUE_DIGITS	16

struct cursor {
	const char *at, *end;
	bool starved;		/* more text might have made a difference */
};

static int peek(const struct cursor *c)
{
	return c->at < c->end ? tolower((u8)*c->at) : 0;
}

/* Spaces, no-break spaces from web pages, and the colours of dmesg and journalctl. */
static size_t blank_length(const char *at, const char *end)
{
	const char *colour_end;

	if (at == end)
		return 0;
	if (isspace((u8)*at) || (u8)*at == 0xa0)
		return 1;
	if ((u8)*at == 0xc2 && end - at > 1 && (u8)at[1] == 0xa0)
		return 2;
	colour_end = *at == '\033' ? memchr(at, 'm', min(end - at, 16L)) : NULL;
	return colour_end ? colour_end + 1 - at : 0;
}

static void skip_blanks(struct cursor *c)
{
	size_t length;

	while ((length = blank_length(c->at, c->end)))
		c->at += length;
}

size_t quoting_length(const char *line, size_t length)
{
	struct cursor c = { .at = line, .end = line + length };

	for (skip_blanks(&c); peek(&c) == '>' || peek(&c) == '|'; skip_blanks(&c))
		c.at++;
	return c.at - line;
}

/* Mail marks a wrap with '=', and people do so with a backslash. */
static void cross_wrap(struct cursor *c)
{
	struct cursor next = *c;

	if (peek(&next) == '=' || peek(&next) == '\\')
		next.at++;
	while (peek(&next) == '\r')
		next.at++;
	if (next.at == next.end) {
		c->starved = true;
	} else if (peek(&next) == JOINT) {
		c->at = next.at;
		skip_blanks(c);
		c->starved |= c->at == c->end;
	}
}

static bool take_char(struct cursor *c, char wanted)
{
	if (peek(c) != wanted)
		cross_wrap(c);
	if (peek(c) != wanted)
		return false;
	c->at++;
	return true;
}

static bool take_text(struct cursor *c, const char *text)
{
	const char *start = c->at;

	while (*text && take_char(c, *text))
		text++;
	if (*text)
		c->at = start;
	return !*text;
}

/* Takes up to @limit digits, and returns how many. */
static int take_digits(struct cursor *c, int base, int limit, u64 *number)
{
	int count = 0;

	for (; count < limit && (base == 16 ? isxdigit(peek(c)) : isdigit(peek(c))); count++) {
		*number = *number * base + (isdigit(peek(c)) ? peek(c) - '0' : peek(c) - 'a' + 10);
		c->at++;
	}
	return count;
}

static bool take_number(struct cursor *c, int base, u64 *number)
{
	cross_wrap(c);
	if (base == 16 && peek(c) == '0')
		take_text(c, "0x");
	return take_digits(c, base, VALUE_DIGITS, number) && !isalnum(peek(c));
}

/* The kernel prints all 16 digits. Fewer are a value that was cut, not a smaller one. */
static bool take_value(struct cursor *c, struct captures *got)
{
	int count = 0, more;

	got->fault = take_text(c, "fault");
	if (got->fault)
		return true;
	if (take_text(c, "0x"))
		return take_number(c, 16, &got->value);
	do {
		cross_wrap(c);
		more = take_digits(c, 16, VALUE_DIGITS - count, &got->value);
		count += more;
	} while (more && count < VALUE_DIGITS);
	return count == VALUE_DIGITS && !isalnum(peek(c));
}

static bool take_word(struct cursor *c, char *word, size_t size)
{
	size_t length = 0;

	for (cross_wrap(c); length < size - 1 && isalnum(peek(c)); c->at++)
		word[length++] = (char)peek(c);
	return length;
}

/* With each blank as a space, and without colours. */
static bool copy_rest(struct cursor *c, char *rest, size_t size)
{
	size_t length = 0, blank;

	cross_wrap(c);
	for (const char *at = c->at; length < size - 1 && at < c->end && !strchr("\r\n", *at);
	     at += blank ?: 1) {
		/* In a name, that byte alone is more likely the end of a UTF-8 character. */
		blank = (u8)*at == 0xa0 ? 0 : blank_length(at, c->end);
		if (!blank || *at != '\033')
			rest[length++] = blank ? ' ' : *at;
	}
	while (length && rest[length - 1] == ' ')
		rest[--length] = '\0';
	return length;
}

static bool take_conversion(struct cursor *c, char letter, struct captures *got, u64 **number)
{
	switch (letter) {
	case 'd':
		return take_number(c, 10, (*number)++);
	case 'x':
		return take_number(c, 16, (*number)++);
	case 'v':
		return take_value(c, got);
	case 'w':
		return take_word(c, got->word, sizeof(got->word));
	default:
		return copy_rest(c, got->rest, sizeof(got->rest));
	}
}

static bool match(struct cursor *c, const char *pattern, struct captures *got)
{
	u64 *number = got->number;

	for (; *pattern; pattern++) {
		if (*pattern == ' ')
			skip_blanks(c);
		else if (*pattern == '%' ? !take_conversion(c, *++pattern, got, &number) :
					   !take_char(c, *pattern))
			return false;
	}
	return true;
}

/* Reports the phrase at @at and returns its length; else 0, after holding one that may go on. */
static size_t try_phrases(struct phrase_scanner *scanner, const char *at, const char *end,
			  bool hold)
{
	const struct phrase *phrase = &scanner->phrases[scanner->first[(u8)at[0]][(u8)at[1]] - 1];
	const char *start = phrase->pattern;

	for (; phrase->pattern; phrase++) {
		struct cursor c = { at, at + min(end - at, (long)PHRASE_MAX_LENGTH), false };
		struct captures got;

		if (memcmp(phrase->pattern, start, 2))
			continue;
		got = (struct captures){ .kind = phrase->kind, .line = scanner->line };
		if (match(&c, phrase->pattern, &got)) {
			phrase->found(scanner->data, &got);
			return c.at - at;
		}
		if (c.starved && hold && end - at < PHRASE_MAX_LENGTH / 2) {
			scanner->nr_held = end - at;
			memmove(scanner->held, at, scanner->nr_held);
			break;
		}
	}
	return 0;
}

/* Goes on with the held phrase. Returns how much of @line that used up. */
static size_t resume(struct phrase_scanner *scanner, const char *line, size_t length)
{
	size_t quoting = quoting_length(line, length), before = scanner->nr_held + 1, used;
	size_t added = min(length - quoting, sizeof(scanner->held) - before);

	scanner->held[before - 1] = JOINT;
	memcpy(scanner->held + before, line + quoting, added);
	scanner->nr_held = 0;
	used = try_phrases(scanner, scanner->held, scanner->held + before + added, true);
	if (scanner->nr_held)
		return length;
	return used > before ? quoting + used - before : 0;
}

void phrase_scan(struct phrase_scanner *scanner, const char *line, size_t length,
		 unsigned long number)
{
	for (size_t i = scanner->nr_held ? resume(scanner, line, length) : 0; i + 1 < length; i++) {
		if (likely(!scanner->first[(u8)line[i]][(u8)line[i + 1]]))
			continue;
		scanner->line = number;
		i += (try_phrases(scanner, line + i, line + length, true) ?: 1) - 1;
		if (scanner->nr_held)
			return;
	}
}

void phrase_finish(struct phrase_scanner *scanner)
{
	if (scanner->nr_held)
		try_phrases(scanner, scanner->held, scanner->held + scanner->nr_held, false);
	scanner->nr_held = 0;
}

void phrase_init(struct phrase_scanner *scanner, const struct phrase *phrases, void *data)
{
	memset(scanner, 0, sizeof(*scanner));
	scanner->phrases = phrases;
	scanner->data = data;
	for (u8 i = 0; phrases[i].pattern; i++) {
		const u8 *start = (const u8 *)phrases[i].pattern;

		for (int upper = 0; upper < 4; upper++) {
			u8 *first = &scanner->first[upper & 1 ? toupper(start[0]) : start[0]]
						   [upper & 2 ? toupper(start[1]) : start[1]];

			*first = *first ?: i + 1;
		}
	}
}
