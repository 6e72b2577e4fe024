// SPDX-License-Identifier: GPL-2.0
#include "core/json.h"
#include "core/term.h"

void json_add(struct json_object *parent, const char *key, struct json_object *value)
{
	int err = key ? json_object_object_add_ex(parent, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT) :
			json_object_array_add(parent, value);

	must(err ? NULL : parent);
}

struct json_object *json_add_object(struct json_object *parent, const char *key)
{
	struct json_object *object = must(json_object_new_object());

	json_add(parent, key, object);
	return object;
}

struct json_object *json_add_array(struct json_object *parent, const char *key)
{
	struct json_object *array = must(json_object_new_array());

	json_add(parent, key, array);
	return array;
}

void json_add_bool(struct json_object *parent, const char *key, bool value)
{
	json_add(parent, key, must(json_object_new_boolean(value)));
}

void json_add_int(struct json_object *parent, const char *key, s64 value)
{
	json_add(parent, key, must(json_object_new_int64(value)));
}

void json_add_hex(struct json_object *parent, const char *key, u64 value)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%llx", value);
	json_add(parent, key, must(json_object_new_string(text)));
}

void json_add_text(struct json_object *parent, const char *key, const char *text)
{
	char *safe = text ? printable(text) : NULL;

	json_add(parent, key, safe ? must(json_object_new_string(safe)) : NULL);
	free(safe);
}

void json_take_text(struct json_object *parent, const char *key, char *text)
{
	json_add_text(parent, key, text);
	free(text);
}

void json_add_cpus(struct json_object *parent, const char *key, const struct cpulist *cpus)
{
	struct json_object *array = json_add_array(parent, key);

	cpulist_for_each(cpu, cpus)
		json_add_int(array, NULL, cpu);
}

static void print_and_free(struct json_object *value, int flags, FILE *out)
{
	flags |= JSON_C_TO_STRING_NOSLASHESCAPE;
	fputs(must((void *)json_object_to_json_string_ext(value, flags)), out);
	fputc('\n', out);
	json_object_put(value);
}

void json_print(struct json_object *value, FILE *out)
{
	print_and_free(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED, out);
}

void json_print_line(struct json_object *value, FILE *out)
{
	print_and_free(value, JSON_C_TO_STRING_PLAIN, out);
}
