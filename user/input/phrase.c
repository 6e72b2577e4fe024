// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <ctype.h>
#include <strings.h>

#include "input/phrase.h"

#define WINDOW_SIZE	(16 << 10)
#define WINDOW_LINES	2048
/* No phrase is longer than the first, and its stamp is no further back than the second. */
#define LOOK_AHEAD	400
#define LOOK_BACK	320

#define MAX_ANCHORS	256
#define HASH_BITS	14
#define VALUE_DIGITS	16
/* Nobody wraps text narrower. */
#define MIN_WIDTH	40
/* A line that ends before this much of a pattern may be about something else. */
#define MIN_CUT		13

struct line {
	u32 start;		/* in the window */
	u32 quoting, width;
	bool gap;		/* an empty line stood before it */
	bool equals;		/* it ended in '=', which was taken for mail's mark of a wrap */
	unsigned long number;
};

/* The first four bytes of a phrase, by which it is looked up. */
struct anchor {
	u32 bytes;
	u8 next;		/* with the same hash; 0 for none */
	const char *pattern;
	phrase_found_t *found;
	const void *row;
};

struct phrase_scanner {
	phrase_doubt_t *doubt;
	void *data;
	u8 first[1 << HASH_BITS];
	struct anchor anchors[MAX_ANCHORS];	/* from 1 */
	unsigned int nr_anchors;

	char text[WINDOW_SIZE + 8];		/* zeros follow the text while it is searched */
	size_t length;
	size_t scanned;		/* phrases that start before this have been found */
	size_t taken;		/* the end of the last of them */
	size_t confirmed;	/* the same, or 0 if more text would have changed that phrase */
	struct line lines[WINDOW_LINES + 1];	/* one more marks the end of the text */
	size_t nr_lines;
	const struct line *line;		/* that holds @scanned */
	u32 widest;
	bool gap;
	bool unended;		/* the last line had no newline, so it may be any start of a line */
};

struct cursor {
	const struct phrase_scanner *scanner;
	const char *at;
	const struct line *line;	/* at or before the one that holds @at */
	const char *pattern;		/* what is still to match */
	const char *searched;		/* where %n or %s began */
	bool open_ended, joined;
	bool garbled;			/* a number ran into other text */
};

static size_t blank_length(const char *at, const char *end)
{
	if (at == end)
		return 0;
	if (*at == ' ' || (*at >= '\t' && *at <= '\r') || (u8)*at == 0xa0)
		return 1;
	/* A no-break space, from a web page. */
	return (u8)*at == 0xc2 && end - at > 1 && (u8)at[1] == 0xa0 ? 2 : 0;
}

static const char *skip_blanks(const char *at, const char *end)
{
	size_t length;

	while ((length = blank_length(at, end)))
		at += length;
	return at;
}

size_t quoting_length(const char *line, size_t length)
{
	const char *end = line + length, *at = skip_blanks(line, end);

	while (at < end && (*at == '>' || *at == '|'))
		at = skip_blanks(at + 1, end);
	return at - line;
}

static const char *text_end(const struct phrase_scanner *scanner)
{
	return scanner->text + scanner->length;
}

static const char *line_start(const struct phrase_scanner *scanner, const struct line *line)
{
	return scanner->text + line->start;
}

static bool is_last(const struct phrase_scanner *scanner, const struct line *line)
{
	return line + 1 == scanner->lines + scanner->nr_lines;
}

/* Moves @c->line up to @c->at, and returns that line's end. */
static const char *find_line(struct cursor *c)
{
	while (!is_last(c->scanner, c->line) && line_start(c->scanner, c->line + 1) <= c->at)
		c->line++;
	return line_start(c->scanner, c->line + 1);
}

static bool has_stamp(const struct phrase_scanner *scanner, const struct line *line,
		      struct stamp *stamp)
{
	return stamp_parse(line_start(scanner, line), line_start(scanner, line + 1),
			   text_end(scanner), stamp);
}

static bool starts_message(const struct phrase_scanner *scanner, const struct line *line)
{
	struct stamp stamp;

	return !strncasecmp(line_start(scanner, line), "CPU#", 4) || has_stamp(scanner, line, &stamp);
}

/* Whether the next line may be the rest of @line. */
static bool may_go_on(const struct phrase_scanner *scanner, const struct line *line)
{
	return !is_last(scanner, line) && !starts_message(scanner, line + 1);
}

/* And of its last word. Indentation that is new is the blank between two words. */
static bool word_may_go_on(const struct phrase_scanner *scanner, const struct line *line)
{
	return !is_last(scanner, line) && line[1].quoting <= line->quoting &&
	       may_go_on(scanner, line);
}

static bool is_full(const struct phrase_scanner *scanner, const struct line *line)
{
	return line->width >= max(scanner->widest, (u32)MIN_WIDTH);
}

static const char *skip_class(const char *at, const char *end, int (*is_member)(int))
{
	while (at < end && is_member((u8)*at))
		at++;
	return at;
}

static int is_not_alnum(int c)
{
	return !isalnum(c);
}

static int is_name_char(int c)
{
	return c > ' ' && c < 0x7f && !strchr(",<(\"\\", c);
}

/* A conversion cannot begin in the next message. */
static bool may_begin(struct cursor *c)
{
	find_line(c);
	return c->at != line_start(c->scanner, c->line) || !starts_message(c->scanner, c->line);
}

/* Pagers and editors mark a line that they have cut. */
static bool at_cut_mark(const char *at, const char *line_end)
{
	size_t left = line_end - at;

	return (left == 1 && (*at == '>' || *at == '$')) ||
	       (left == 3 && (!memcmp(at, "...", 3) || !memcmp(at, "\xe2\x80\xa6", 3)));
}

/* The end of the digits at @c. Where no more of the pattern can confirm a wrap, the line must. */
static const char *number_end(struct cursor *c, int (*is_digit)(int))
{
	const struct phrase_scanner *scanner = c->scanner;
	const char *line_end = find_line(c), *end = skip_class(c->at, line_end, is_digit);
	const char *next_end, *more;
	bool alone;

	if (end < line_end)
		return isalnum((u8)*end) || at_cut_mark(end, line_end) ? NULL : end;
	if (!is_digit((u8)*end) || !word_may_go_on(scanner, c->line))
		return end;

	next_end = line_start(scanner, c->line + 2);
	more = skip_class(end, next_end, is_digit);
	if (more < next_end && isalnum((u8)*more))
		return end;
	if (*c->pattern)
		return more;

	alone = skip_class(more, next_end, is_not_alnum) == next_end &&
		!(scanner->unended && is_last(scanner, c->line + 1));
	if (!alone && !is_full(scanner, c->line))
		return end;
	c->joined = !alone || !is_full(scanner, c->line);
	return more;
}

static u64 digits_value(const char *at, const char *end, unsigned int base)
{
	u64 value = 0;

	for (; at < end; at++)
		value = value * base + (*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
	return value;
}

static bool take_number(struct cursor *c, unsigned int base, u64 *number)
{
	const char *end;

	if (!may_begin(c))
		return false;
	if (base == 16 && !strncasecmp(c->at, "0x", 2)) {
		c->at += 2;
		if (!may_begin(c))
			return false;
	}
	end = number_end(c, base == 16 ? isxdigit : isdigit);
	if (!end) {
		c->garbled = isdigit((u8)*c->at);
		c->at = skip_class(c->at, find_line(c), isxdigit);
		return false;
	}
	if (end == c->at || end - c->at > VALUE_DIGITS)
		return false;
	*number = digits_value(c->at, end, base);
	c->at = end;
	c->open_ended = !*c->pattern;
	return true;
}

/* The kernel prints all 16 digits. Fewer are a value that was cut, not a smaller one. */
static bool take_value(struct cursor *c, struct captures *got)
{
	const char *start = c->at, *line_end;

	if (!may_begin(c))
		return false;
	if (start[0] == '0' && (start[1] | 0x20) == 'x')
		return take_number(c, 16, &got->value);
	if ((*start | 0x20) == 'f' && !strncasecmp(start, "fault", strlen("fault"))) {
		got->fault = true;
		c->at += strlen("fault");
		return true;
	}

	line_end = find_line(c);
	while (line_end - start < VALUE_DIGITS && may_go_on(c->scanner, c->line))
		line_end = line_start(c->scanner, ++c->line + 1);
	c->at = skip_class(start, line_end, isxdigit);
	if (c->at - start != VALUE_DIGITS || (c->at < line_end && isalnum((u8)*c->at)))
		return false;
	got->value = digits_value(start, c->at, 16);
	return true;
}

static bool take_word(struct cursor *c, char *word)
{
	size_t length = 0;

	if (!may_begin(c))
		return false;
	for (; length < COMM_SIZE && isalnum((u8)*c->at); c->at++)
		word[length++] = *c->at | 0x20;
	word[length] = '\0';
	return length;
}

static bool take_name(struct cursor *c, char *name)
{
	const char *line_end, *end;

	if (!may_begin(c))
		return false;
	line_end = find_line(c);
	end = skip_class(c->at, line_end, is_name_char);
	if (end == line_end && is_full(c->scanner, c->line) &&
	    word_may_go_on(c->scanner, c->line) && !c->line[1].gap)
		end = skip_class(end, line_start(c->scanner, c->line + 2), is_name_char);
	c->joined = end > line_end;

	snprintf(name, PHRASE_TEXT_SIZE, "%.*s", (int)(end - c->at), c->at);
	c->at = end;
	c->open_ended = !*c->pattern;
	return *name;
}

/* Adds the character at @c to @text, with blanks as one space, and moves on. */
static size_t copy_char(struct cursor *c, char *text, size_t length)
{
	/* In a name, that byte alone is more likely the end of a UTF-8 character. */
	size_t blank = (u8)*c->at == 0xa0 ? 0 : blank_length(c->at, text_end(c->scanner));

	if (!blank)
		text[length++] = *c->at;
	else if (length && text[length - 1] != ' ')
		text[length++] = ' ';
	c->at += blank ?: 1;
	return length;
}

/* A line that was wrapped between words has lost the blank, or passed it to the next. */
static size_t copy_wrap(const struct cursor *c, char *text, size_t length)
{
	bool between_words = c->line[1].quoting > c->line->quoting || !is_full(c->scanner, c->line);

	/* Mail that marks its wraps so would have escaped the earlier ones. */
	if (c->line->equals && memchr(text, '=', length))
		text[length++] = '=';
	else if (between_words && length && text[length - 1] != ' ')
		text[length++] = ' ';
	return length;
}

static void end_text(char *text, size_t length)
{
	text[length - (length && text[length - 1] == ' ')] = '\0';
}

/* Nothing in the pattern confirms this wrap, so the next line must not have fitted. */
static bool rest_goes_on(const struct phrase_scanner *scanner, const struct line *line)
{
	const char *next, *end;

	if (!may_go_on(scanner, line) || line[1].gap)
		return false;
	next = line_start(scanner, line + 1);
	end = line_start(scanner, line + 2);
	/* A shell's prompt. */
	if (memchr(next, '#', end - next) || memchr(next, '$', end - next))
		return false;
	return line->width + (size_t)(skip_class(next, end, isgraph) - next) >=
	       max(scanner->widest, (u32)MIN_WIDTH);
}

static bool take_rest(struct cursor *c, char *text)
{
	const char *line_end;
	size_t length = 0;

	if (!may_begin(c))
		return false;
	c->searched = c->at;
	for (line_end = find_line(c); length < PHRASE_TEXT_SIZE - 2;) {
		if (c->at < line_end) {
			length = copy_char(c, text, length);
			continue;
		}
		if (!rest_goes_on(c->scanner, c->line))
			break;
		length = copy_wrap(c, text, length);
		line_end = line_start(c->scanner, ++c->line + 1);
		c->joined = true;
	}
	end_text(text, length);
	c->open_ended = true;
	return length;
}

static bool take_conversion(struct cursor *c, char letter, struct captures *got)
{
	switch (letter) {
	case 'c':
		got->has_cpu = true;
		return take_number(c, 10, &got->cpu);
	case 'p':
		got->has_pid = true;
		return take_number(c, 10, &got->pid);
	case 'm':
		got->has_msr = true;
		return take_number(c, 16, &got->msr);
	case 'x':
		got->has_value = true;
		return take_number(c, 16, &got->value);
	case 'v':
		got->has_value = true;
		return take_value(c, got);
	case 'd':
	case 'h':
		return take_number(c, letter == 'd' ? 10 : 16, &got->number[got->nr_numbers++]);
	case 'w':
		return take_word(c, got->text);
	case 't':
		return take_name(c, got->text);
	default:
		return take_rest(c, got->text);
	}
}

/* Matches up to the pattern's end, or up to a %n. */
static bool match_part(struct cursor *c, struct captures *got)
{
	const char *end = text_end(c->scanner);

	while (*c->pattern) {
		char wanted = *c->pattern;

		if (wanted == '%') {
			if (c->pattern[1] == 'n')
				return true;
			c->pattern += 2;
			if (!take_conversion(c, c->pattern[-1], got))
				return false;
			continue;
		}
		/* At a line's edge, = and > were taken for mail's marks of a wrap and a quote. */
		if (wanted == ' ')
			c->at = skip_blanks(c->at, end);
		else if (*c->at == wanted || (isalpha((u8)wanted) && (*c->at ^ wanted) == 0x20))
			c->at++;
		else if (wanted != '=' && wanted != '>')
			return false;
		c->pattern++;
	}
	return true;
}

static bool match(struct cursor *c, struct captures *got)
{
	unsigned int nr_numbers;
	const char *line_end;
	size_t length = 0;

	if (!match_part(c, got))
		return false;
	if (!*c->pattern)
		return true;

	c->pattern += strlen("%n");
	c->searched = c->at;
	nr_numbers = got->nr_numbers;
	if (!may_begin(c))
		return false;
	for (line_end = find_line(c); length < PHRASE_TEXT_SIZE - 2;) {
		struct cursor rest = *c;

		got->nr_numbers = nr_numbers;
		if (length && match_part(&rest, got)) {
			end_text(got->text, length);
			*c = rest;
			return true;
		}
		if (c->at >= line_end) {
			if (!may_go_on(c->scanner, c->line))
				return false;
			length = copy_wrap(c, got->text, length);
			line_end = line_start(c->scanner, ++c->line + 1);
		}
		length = copy_char(c, got->text, length);
	}
	return false;
}

/* Where a line's end, or other text, broke into the phrase that failed at @c; or NULL. */
static const char *find_cut(struct cursor *c, const char *start, const char *pattern)
{
	const struct phrase_scanner *scanner = c->scanner;
	const char *line_end, *joint;

	if (c->pattern - pattern < MIN_CUT)
		return NULL;
	line_end = find_line(c);
	if (c->at == line_end || at_cut_mark(c->at, line_end))
		return line_end;
	if (c->garbled)
		return c->at;
	/* The next line's first letters may have fitted by chance. */
	joint = line_start(scanner, c->line);
	if (joint - start >= MIN_CUT && (c->at == joint || (c->at - joint <= 2 &&
							    starts_message(scanner, c->line))))
		return joint;
	return NULL;
}

static u32 load_anchor(const char *at)
{
	u32 bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes | 0x20202020;
}

static u32 hash(u32 bytes)
{
	return bytes * 0x9e3779b1 >> (32 - HASH_BITS);
}

static void report(struct phrase_scanner *scanner, const struct anchor *anchor,
		   const struct cursor *c, struct captures *got)
{
	got->pattern = anchor->pattern;
	got->row = anchor->row;
	got->line = scanner->line->number;
	got->column_end = c->at - line_start(scanner, scanner->line);
	if (c->joined)
		scanner->doubt(scanner->data, PHRASE_JOINED, got->line);
	scanner->confirmed = c->at - scanner->text;
	if (c->open_ended && skip_blanks(c->at, text_end(scanner)) == text_end(scanner))
		scanner->confirmed = 0;
	anchor->found(scanner->data, got);
}

/* Tries the phrases that may start at @scanner->scanned, and moves that on. */
static void try_phrases(struct phrase_scanner *scanner)
{
	const char *start = scanner->text + scanner->scanned, *cut = start;
	struct cursor first = { .scanner = scanner, .at = start, .line = scanner->line }, c;
	const struct anchor *anchor = NULL;
	u32 bytes = load_anchor(start);
	struct captures got;

	find_line(&first);
	scanner->line = first.line;
	for (u8 i = scanner->first[hash(bytes)]; i && !anchor; i = scanner->anchors[i].next) {
		if (scanner->anchors[i].bytes != bytes)
			continue;
		c = first;
		c.pattern = scanner->anchors[i].pattern;
		memset(&got, 0, offsetof(struct captures, text) + 1);
		if (match(&c, &got))
			anchor = &scanner->anchors[i];
		else
			cut = max(cut, find_cut(&c, start, scanner->anchors[i].pattern) ?: start);
	}

	/* A shorter wording may match what is left of a longer one. */
	if (cut > (anchor ? skip_blanks(c.at, text_end(scanner)) : start))
		scanner->doubt(scanner->data, PHRASE_CUT, scanner->line->number);
	if (!anchor) {
		scanner->scanned++;
		return;
	}
	report(scanner, anchor, &c, &got);
	scanner->scanned = (c.searched ?: c.at) - scanner->text;
	if (!c.searched)
		scanner->taken = scanner->scanned;
}

static void scan(struct phrase_scanner *scanner, size_t limit)
{
	const u8 *first = scanner->first;
	const char *text = scanner->text;

	memset(scanner->text + scanner->length, 0, sizeof(scanner->text) - WINDOW_SIZE);
	scanner->lines[scanner->nr_lines].start = scanner->length;
	while (scanner->scanned < limit) {
		size_t i = scanner->scanned;

		/* Nearly all of a log passes through here. */
		while (i + 4 <= limit && !(first[hash(load_anchor(text + i))] |
					   first[hash(load_anchor(text + i + 1))] |
					   first[hash(load_anchor(text + i + 2))] |
					   first[hash(load_anchor(text + i + 3))]))
			i += 4;
		while (i < limit && !first[hash(load_anchor(text + i))])
			i++;
		scanner->scanned = i;
		if (i < limit)
			try_phrases(scanner);
	}
}

void phrase_catch_up(struct phrase_scanner *scanner)
{
	if (scanner->length > LOOK_AHEAD)
		scan(scanner, scanner->length - LOOK_AHEAD);
}

void phrase_flush(struct phrase_scanner *scanner, bool unended)
{
	const struct line *last = scanner->lines + max(scanner->nr_lines, (size_t)1) - 1;

	scanner->unended = unended;
	scan(scanner, scanner->length);
	if (unended && scanner->nr_lines && scanner->confirmed <= last->start)
		scanner->doubt(scanner->data, PHRASE_UNENDED, last->number);
	scanner->confirmed = 0;
	scanner->length = 0;
	scanner->scanned = 0;
	scanner->taken = 0;
	scanner->nr_lines = 0;
	scanner->line = scanner->lines;
}

/* Makes room. Each line has a byte or more, so that frees lines too. */
static void slide(struct phrase_scanner *scanner)
{
	const struct line *kept = scanner->lines + scanner->nr_lines - 1;
	size_t shift;

	phrase_catch_up(scanner);
	shift = scanner->scanned - LOOK_BACK;
	while (kept->start > shift)
		kept--;
	scanner->nr_lines -= kept - scanner->lines;
	memmove(scanner->lines, kept, scanner->nr_lines * sizeof(*kept));
	for (size_t i = 0; i < scanner->nr_lines; i++)
		scanner->lines[i].start -= min((size_t)scanner->lines[i].start, shift);
	scanner->line = scanner->lines;

	scanner->length -= shift;
	memmove(scanner->text, scanner->text + shift, scanner->length);
	scanner->scanned -= shift;
	scanner->taken -= min(scanner->taken, shift);
	scanner->confirmed -= min(scanner->confirmed, shift);
}

void phrase_add_line(struct phrase_scanner *scanner, const char *line, size_t length,
		     unsigned long number)
{
	size_t quoting = quoting_length(line, length), left = length - quoting;

	/* Mail marks a wrap with '=', and people do so with a backslash. */
	if (left && (line[length - 1] == '=' || line[length - 1] == '\\'))
		left--;
	if (!left) {
		scanner->gap = true;
		return;
	}

	if (scanner->nr_lines == WINDOW_LINES || scanner->length == WINDOW_SIZE)
		slide(scanner);
	scanner->lines[scanner->nr_lines++] = (struct line){
		.start = scanner->length,
		.quoting = quoting,
		.width = length,
		.gap = scanner->gap,
		.equals = line[length - 1] == '=',
		.number = number,
	};
	scanner->widest = max(scanner->widest, (u32)length);
	scanner->gap = false;

	for (line += quoting;; slide(scanner)) {
		size_t part = min(left, WINDOW_SIZE - scanner->length);

		memcpy(scanner->text + scanner->length, line, part);
		scanner->length += part;
		line += part;
		left -= part;
		if (!left)
			return;
	}
}

/* The line on which the message at hand began: the nearest with a stamp. NULL if there is none. */
static const struct line *find_stamp(const struct phrase_scanner *scanner, struct stamp *stamp)
{
	for (const struct line *line = scanner->line;; line--) {
		if (scanner->scanned - line->start >= LOOK_BACK)
			break;
		if (has_stamp(scanner, line, stamp))
			return line;
		if (line == scanner->lines || line->gap || line[-1].start < scanner->taken)
			break;
	}
	*stamp = (struct stamp){};
	return NULL;
}

void phrase_stamp(const struct phrase_scanner *scanner, struct stamp *stamp)
{
	find_stamp(scanner, stamp);
}

void phrase_before(const struct phrase_scanner *scanner, char *text, size_t size)
{
	struct stamp stamp;
	const struct line *line = find_stamp(scanner, &stamp);
	size_t start, length;

	/* With no stamp to show where the message began, its whole line belongs to it. */
	if (line)
		start = max(scanner->taken, (size_t)line->start);
	else
		start = min(scanner->taken, (size_t)scanner->line->start);
	length = min(scanner->scanned - start, size - 1);
	memcpy(text, scanner->text + scanner->scanned - length, length);
	for (size_t i = 0; i < length; i++)
		text[i] = text[i] ?: ' ';
	text[length] = '\0';
}

char *phrase_format(const struct captures *got)
{
	const u64 *number = got->number;
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	for (const char *at = got->pattern; *at; at++) {
		if (*at != '%')
			fputc(*at, out);
		else if (*++at == 'c' || *at == 'p')
			fprintf(out, "%llu", *at == 'c' ? got->cpu : got->pid);
		else if (*at == 'm' || *at == 'x' || *at == 'v')
			fprintf(out, "%llx", *at == 'm' ? got->msr : got->value);
		else if (*at == 'd' || *at == 'h')
			fprintf(out, *at == 'd' ? "%llu" : "%02llx", *number++);
		else
			fputs(got->text, out);
	}
	fclose(out);
	return must(text);
}

static void add_anchor(struct phrase_scanner *scanner, const struct anchor *anchor)
{
	u8 *link = &scanner->first[hash(anchor->bytes)];

	assert(scanner->nr_anchors < MAX_ANCHORS - 1);
	while (*link)
		link = &scanner->anchors[*link].next;
	*link = ++scanner->nr_anchors;
	scanner->anchors[*link] = *anchor;
}

void phrase_add(struct phrase_scanner *scanner, const char *pattern, phrase_found_t *found,
		const void *row)
{
	/* A blank among the first bytes may be lost to a wrap, or be a web page's. */
	static const char *const blanks[] = { " ", "", "\xc2\xa0" };
	struct anchor anchor = { .pattern = pattern, .found = found, .row = row };
	size_t before = strcspn(pattern, " ");
	char start[16];

	if (before >= sizeof(anchor.bytes)) {
		anchor.bytes = load_anchor(pattern);
		add_anchor(scanner, &anchor);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(blanks); i++) {
		snprintf(start, sizeof(start), "%.*s%s%.4s", (int)before, pattern, blanks[i],
			 pattern + before + 1);
		anchor.bytes = load_anchor(start);
		add_anchor(scanner, &anchor);
	}
}

struct phrase_scanner *phrase_new(phrase_doubt_t *doubt, void *data)
{
	struct phrase_scanner *scanner = xcalloc(1, sizeof(*scanner));

	scanner->doubt = doubt;
	scanner->data = data;
	scanner->line = scanner->lines;
	return scanner;
}
