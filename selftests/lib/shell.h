/* SPDX-License-Identifier: GPL-2.0 */
/* Running a command, and looking into the JSON that it printed. */
#ifndef SELFTESTS_SHELL_H
#define SELFTESTS_SHELL_H

#include <json-c/json.h>

#include "lib/base.h"

struct shell_result {
	int status;			/* 128 + n after signal n */
	char *out;
	char *err;
	struct json_object *lines;	/* an array of the JSON values that @out starts with */
	struct json_object *json;	/* the first of them, or NULL */
};

__printf(1, 2) struct shell_result shell(const char *command_fmt, ...);
void shell_free(struct shell_result *result);

/* Each takes a JSON pointer such as "/cpus/%d/pmu". Only value_at() takes a missing one. */
__printf(2, 3) struct json_object *value_at(struct json_object *root, const char *fmt, ...);
__printf(2, 3) const char *text_at(struct json_object *root, const char *fmt, ...);
__printf(2, 3) size_t length_at(struct json_object *root, const char *fmt, ...);
/* A number, a boolean or a "0x..." string. */
__printf(2, 3) u64 number_at(struct json_object *root, const char *fmt, ...);

/* The first object in @array whose member @key reads @text, or NULL. */
struct json_object *element_with(struct json_object *array, const char *key, const char *text);

#endif /* SELFTESTS_SHELL_H */
