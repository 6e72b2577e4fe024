// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell.h"

/* The caller's formatted arguments, as a heap string. */
#define format_arguments(fmt) ({		\
	va_list args;				\
	char *formatted;			\
						\
	va_start(args, fmt);			\
	if (vasprintf(&formatted, fmt, args) < 0) \
		err(1, "vasprintf");		\
	va_end(args);				\
	formatted;				\
})

static char *take_text(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char *text = size < 0 ? NULL : calloc(size + 1, 1);

	if (!text || pread(fd, text, size, 0) != size)
		err(1, "reading a command's output");
	close(fd);
	return text;
}

static struct json_object *parse_values(const char *text)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *values = json_object_new_array(), *value;
	const char *end = text + strlen(text);

	while ((value = json_tokener_parse_ex(tokener, text, (int)(end - text)))) {
		json_object_array_add(values, value);
		text += json_tokener_get_parse_end(tokener);
	}
	json_tokener_free(tokener);
	return values;
}

struct shell_result shell(const char *command_fmt, ...)
{
	int out = memfd_create("out", MFD_CLOEXEC), error = memfd_create("err", MFD_CLOEXEC);
	char *command = format_arguments(command_fmt);
	struct shell_result result;
	pid_t child = fork();
	int status;

	if (!child) {
		dup2(out, STDOUT_FILENO);
		dup2(error, STDERR_FILENO);
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "%s", command);
	free(command);

	result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	result.out = take_text(out);
	result.err = take_text(error);
	result.lines = parse_values(result.out);
	result.json = json_object_array_get_idx(result.lines, 0);
	return result;
}

void shell_free(struct shell_result *result)
{
	free(result->out);
	free(result->err);
	json_object_put(result->lines);
}

/* Frees @pointer. */
static struct json_object *look_up(struct json_object *root, char *pointer, bool required)
{
	struct json_object *value = NULL;

	json_pointer_get(root, pointer, &value);
	if (!value && required)
		errx(1, "nothing at %s in %.2000s", pointer, json_object_to_json_string(root));
	free(pointer);
	return value;
}

struct json_object *value_at(struct json_object *root, const char *fmt, ...)
{
	return look_up(root, format_arguments(fmt), false);
}

const char *text_at(struct json_object *root, const char *fmt, ...)
{
	return json_object_get_string(look_up(root, format_arguments(fmt), true));
}

size_t length_at(struct json_object *root, const char *fmt, ...)
{
	return json_object_array_length(look_up(root, format_arguments(fmt), true));
}

u64 number_at(struct json_object *root, const char *fmt, ...)
{
	struct json_object *value = look_up(root, format_arguments(fmt), true);

	if (json_object_is_type(value, json_type_string))
		return strtoull(json_object_get_string(value), NULL, 0);
	return json_object_get_int64(value);
}

struct json_object *element_with(struct json_object *array, const char *key, const char *text)
{
	for (size_t i = 0; array && i < json_object_array_length(array); i++) {
		struct json_object *element = json_object_array_get_idx(array, i);
		const char *found = json_object_get_string(json_object_object_get(element, key));

		if (found && !strcmp(found, text))
			return element;
	}
	return NULL;
}
