/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The JSON writer. It streams, so a document of any size takes no memory, and it is
 * fast enough for millions of samples. json-c is only for reading.
 *
 *	json_begin(&json, stdout, JSON_LINE);
 *	json_add_int(&json, "cpu", 3);
 *	json_open_array(&json, "flags");
 *	json_add_text(&json, NULL, "pinned");
 *	json_close(&json);
 *	json_end(&json);
 */
#ifndef PMUDBG_JSON_H
#define PMUDBG_JSON_H

#include "core/cpulist.h"

#define JSON_MAX_DEPTH	16

enum json_layout {
	JSON_LINE,	/* one line with no spaces, for a stream of objects */
	JSON_PRETTY,	/* a line for each member */
};

struct json {
	FILE *out;
	enum json_layout layout;
	unsigned int depth;
	unsigned int folded;	/* the depth from which there are no line breaks, or 0 */
	bool empty;		/* the innermost object or array has no member yet */
	char closers[JSON_MAX_DEPTH];
	char *end;
	char text[4096];
};

/* Opens the outermost object. */
void json_begin(struct json *json, FILE *out, enum json_layout layout);
/* Closes it and ends the line. */
void json_end(struct json *json);
/* Passes on to the FILE what has been added so far. json_end() does that too. */
void json_flush(struct json *json);

/*
 * Each adds a member to the innermost open object or, with a NULL @key, an element to the
 * innermost open array. A key is a short word that needs no escapes.
 */
void json_open_object(struct json *json, const char *key);
void json_open_array(struct json *json, const char *key);
void json_close(struct json *json);
/* In JSON_PRETTY, keeps the object or array that was just opened on one line. */
void json_one_line(struct json *json);

void json_add_null(struct json *json, const char *key);
void json_add_bool(struct json *json, const char *key, bool value);
void json_add_int(struct json *json, const char *key, s64 value);
/* With six significant digits; null if it is not finite. */
void json_add_double(struct json *json, const char *key, double value);
/* As a "0x..." string, since JSON numbers lose bits. */
void json_add_hex(struct json *json, const char *key, u64 value);
/* Passed through printable(); NULL becomes null. */
void json_add_text(struct json *json, const char *key, const char *text);
/* The same, and frees @text. */
void json_take_text(struct json *json, const char *key, char *text);
/* As an array of numbers. */
void json_add_cpus(struct json *json, const char *key, const struct cpulist *cpus);

#endif /* PMUDBG_JSON_H */
