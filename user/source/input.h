/* SPDX-License-Identifier: GPL-2.0 */
/* What decode, doctor and diff read: a kernel log or a saved dump, as people paste them. */
#ifndef PMUDBG_SOURCE_INPUT_H
#define PMUDBG_SOURCE_INPUT_H

#include "source/log/log.h"
#include "util/print.h"

/*
 * A NULL or "-" @path is standard input. It fails on input that is
 * of no use: with @registers_only that is any without a register, and else any that
 * is no kernel log and has no message.
 */
int input_read(struct input *input, const char *path);
/* For a log that is in memory. */
void input_read_lines(struct input *input, char *const *lines, size_t count);

void input_print_assumptions(struct printer *out, const struct snapshot *about);

/* Those of several files that were left out. */
struct unreadable {
	struct unreadable_file {
		const char *path;
		char *error;
	} *files;
	size_t count;
};

/* Keeps failure() as the reason, and tells the user. */
void unreadable_add(struct unreadable *list, const char *path);
void unreadable_print(struct printer *out, const struct unreadable *list);
void unreadable_free(struct unreadable *list);

#endif /* PMUDBG_SOURCE_INPUT_H */
