/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's JSON conventions, on top of json-c. */
#ifndef PMUDBG_JSON_H
#define PMUDBG_JSON_H

#include <json-c/json.h>

#include "core/cpulist.h"

/*
 * Each adds a member to the object @parent, or with a NULL @key an element to
 * the array @parent. Keys are not copied, so they must outlive @parent.
 */
void json_add(struct json_object *parent, const char *key, struct json_object *value);
struct json_object *json_add_object(struct json_object *parent, const char *key);
struct json_object *json_add_array(struct json_object *parent, const char *key);
void json_add_bool(struct json_object *parent, const char *key, bool value);
void json_add_int(struct json_object *parent, const char *key, s64 value);
/* As a "0x..." string, since JSON numbers lose bits. */
void json_add_hex(struct json_object *parent, const char *key, u64 value);
/* Passed through printable(); NULL becomes null. */
void json_add_text(struct json_object *parent, const char *key, const char *text);
/* The same, and frees @text. */
void json_take_text(struct json_object *parent, const char *key, char *text);
/* As an array of numbers. */
void json_add_cpus(struct json_object *parent, const char *key, const struct cpulist *cpus);

/* Each prints @value and a newline, then frees it. */
void json_print(struct json_object *value, FILE *out);
void json_print_line(struct json_object *value, FILE *out);

#endif /* PMUDBG_JSON_H */
