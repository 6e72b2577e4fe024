/* SPDX-License-Identifier: GPL-2.0 */
/* What decode, doctor and diff read: a kernel log or a saved dump, as people paste them. */
#ifndef PMUDBG_INPUT_INPUT_H
#define PMUDBG_INPUT_INPUT_H

#include "core/print.h"
#include "input/message.h"

struct input {
	/* The caller sets these. */
	struct cpu_model model;
	bool registers_only;	/* leave out messages that name no register */
	bool streaming;		/* do not let a dump wait for input that is slow to come */
	/*
	 * Gets a whole saved dump, one CPU's dump from a log, or a message as a CPU. To
	 * keep a CPU, copy it and zero the original.
	 */
	void (*on_snapshot)(void *data, struct snapshot *snap, enum message_kind message);
	/* Gets the other messages. It may be NULL. */
	void (*on_message)(void *data, const struct message *message);
	void *data;

	const char *name;	/* NULL where damage is not worth a message */
	/* The source and the assumptions, with no CPUs. The caller frees it, whatever happened. */
	struct snapshot about;
	unsigned long count;	/* of the calls to both, without those that tell nothing of a PMU */
	unsigned long damaged;	/* lines that were left out */
	unsigned long first_damaged;
	bool kernel_log;	/* some line is a kernel's */
	bool has_messages;	/* some were left out as @registers_only asks */
	u64 other_msr;		/* of the last message that was not about the PMU */
};

/*
 * A NULL or "-" @path is standard input. Reports its own failure, and input that is
 * of no use: with @registers_only that is any without a register, and else any that
 * is no kernel log and has no message.
 */
int input_read(struct input *input, const char *path);
/* For a log that is in memory. */
void input_read_lines(struct input *input, char *const *lines, size_t count);

/* Adds a sentence on what had to be guessed to @about, unless it is there already. */
__printf(2, 3) void assume(struct snapshot *about, const char *fmt, ...);
void print_assumptions(struct printer *out, const struct snapshot *about);

/* For the readers behind input_read(). */
void input_add_snapshot(struct input *input, struct snapshot *snap, enum message_kind message);
void input_add_message(struct input *input, const struct message *message);

#endif /* PMUDBG_INPUT_INPUT_H */
