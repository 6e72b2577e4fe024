// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "input/stamp.h"

/* No prefix is longer. */
#define MAX_PREFIX	96
#define DIGITS		"0123456789"
#define USEC_PER_SEC	1000000

static const char *skip_all(const char *at, const char *end, const char *set)
{
	while (at < end && *at && strchr(set, *at))
		at++;
	return at;
}

static const char *skip_digits(const char *at, const char *end)
{
	while (at < end && isdigit((u8)*at))
		at++;
	return at;
}

/* In @shape, 9 is a number, a is a word and a space is any blanks. Returns the end, or NULL. */
static const char *skip_shape(const char *at, const char *end, const char *shape)
{
	for (; *shape; shape++) {
		const char *start = at;

		if (*shape == '9')
			at = skip_digits(at, end);
		else if (*shape == ' ')
			at = skip_all(at, end, " \t\xc2\xa0");
		else if (*shape != 'a')
			at += at < end && toupper((u8)*at) == *shape;
		else
			while (at < end && isalpha((u8)*at))
				at++;
		if (at == start && *shape != ' ')
			return NULL;
	}
	return at;
}

static void copy_text(char *to, size_t size, const char *text, const char *end)
{
	size_t length;

	text = skip_all(text, end, " \xc2\xa0");
	while (end > text && end[-1] == ' ')
		end--;
	length = min((size_t)(end - text), size - 1);
	memcpy(to, text, length);
	to[length] = '\0';
}

/* A web page has no-break spaces for its blanks, in UTF-8 or in Latin-1. */
static void copy_time(struct stamp *stamp, const char *text, const char *end)
{
	char *to = stamp->time;

	copy_text(stamp->time, STAMP_SIZE, text, end);
	for (const char *at = stamp->time; *at; at++)
		if ((u8)*at != 0xc2)
			*to++ = (u8)*at == 0xa0 ? ' ' : *at;
	*to = '\0';
}

/* dmesg: "[  12.345678]", or with -T and -e "[Tue Mar  3 10:00:01 2026]" and "[Mar 3 10:00]". */
static bool parse_dmesg(const char *at, const char *end, struct stamp *stamp)
{
	static const char *const shapes[] = {
		"[ 9.9", "[ +9.9", "[a a 9 9:9:9 9", "[a 9 9:9", "[9:9:9", "[9-9-9",
	};
	const char *close = *at == '[' ? memchr(at, ']', min(end - at, (long)STAMP_SIZE)) : NULL;

	for (size_t i = 0; close && i < ARRAY_SIZE(shapes); i++) {
		if (skip_shape(at, close, shapes[i])) {
			copy_time(stamp, at + 1, close);
			stamp->kernel = i < 4;
			return true;
		}
	}
	return false;
}

/* /dev/kmsg: "6,1042,12345678,-;", with the time in microseconds. */
static bool parse_kmsg(const char *at, const char *end, struct stamp *stamp)
{
	const char *time = skip_shape(at, end, "9,9,");
	const char *flags = time ? skip_shape(time, end, "9,") : NULL;
	u64 usec;

	if (!flags || flags == end || !strchr("-c+", *flags))
		return false;
	usec = strtoull(time, NULL, 10);
	snprintf(stamp->time, STAMP_SIZE, "%llu.%06llu", usec / USEC_PER_SEC, usec % USEC_PER_SEC);
	stamp->kernel = true;
	return true;
}

/* syslog, and the journal's short forms. */
static bool parse_date(const char *at, const char *end, struct stamp *stamp)
{
	static const char *const shapes[] = {
		"a 9 9:9:9", "9-9-9T9:9:9", "9-9-9 9:9:9", "a 9-9-9 9:9:9",
	};
	const char *after = NULL;

	for (size_t i = 0; !after && i < ARRAY_SIZE(shapes); i++)
		after = skip_shape(at, end, shapes[i]);
	/* Seconds since 1970. */
	if (!after && skip_digits(at, end) - at == 10)
		after = skip_shape(at, end, "9.9");
	if (!after)
		return false;

	after = skip_all(after, end, DIGITS ".,+-:Z");
	copy_time(stamp, at, after);
	stamp->kernel = memmem(after, end - after, "kernel:", strlen("kernel:"));
	return true;
}

static const char *back_over(const char *start, const char *at, const char *set)
{
	while (at > start && at[-1] && strchr(set, at[-1]))
		at--;
	return at;
}

/* ftrace: "wrmsr-812 [001] d..1. 12.345678:". perf script has a blank for the dash. */
static bool parse_trace(const char *text, const char *line_end, const char *end,
			struct stamp *stamp)
{
	const char *cpu = memchr(text, '[', line_end - text);
	const char *after = cpu ? skip_shape(cpu, end, "[9]") : NULL;
	const char *colon = after ? memchr(after, ':', end - after) : NULL;
	const char *time, *pid, *pid_end;

	if (!colon)
		return false;
	time = back_over(after, colon, DIGITS);
	if (time[-1] == '.')
		time = back_over(after, time - 1, DIGITS);
	pid_end = back_over(text, cpu, " ");
	/* With record-tgid, "( 812)" follows the pid. */
	if (pid_end > text && pid_end[-1] == ')')
		pid_end = back_over(text, pid_end, DIGITS "-() ") + 1;
	pid_end = skip_digits(pid_end, cpu);
	pid = back_over(text, pid_end, DIGITS);
	if (time == colon || pid == pid_end || pid == text || !strchr("- /", pid[-1]))
		return false;

	copy_time(stamp, time, colon);
	copy_text(stamp->comm, COMM_SIZE, text, pid - 1);
	stamp->pid = strtoul(pid, NULL, 10);
	stamp->cpu = strtoul(cpu + 1, NULL, 10);
	stamp->traced = true;
	return true;
}

bool stamp_parse(const char *text, const char *line_end, const char *end, struct stamp *stamp)
{
	const char *at;

	*stamp = (struct stamp){};
	end = text + min(end - text, (long)MAX_PREFIX);
	line_end = min(line_end, end);
	/* The level, as dmesg -r and -x print it. */
	at = skip_shape(text, line_end, "<9> ") ?: skip_shape(text, line_end, "a :a : ") ?: text;
	if (at == line_end)
		return false;
	return parse_dmesg(at, line_end, stamp) || parse_kmsg(at, line_end, stamp) ||
	       parse_date(at, line_end, stamp) || parse_trace(text, line_end, end, stamp);
}
