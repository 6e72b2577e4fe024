/* SPDX-License-Identifier: GPL-2.0 */
/* What decode, doctor and diff read: a kernel log or a saved dump, as people paste them. */
#ifndef PMUDBG_INPUT_INPUT_H
#define PMUDBG_INPUT_INPUT_H

#include "input/message.h"
#include "input/models.h"

struct input {
	/* The caller sets these. */
	struct cpu_model model;
	bool registers_only;	/* leave out messages that name no register */
	/*
	 * Gets a whole saved dump, one CPU's dump from a log, or one message. To
	 * keep a CPU, copy it and zero the original.
	 */
	void (*found)(void *data, struct snapshot *snap, enum message_kind message);
	void *data;

	const char *name;
	/* The source and the assumptions, with no CPUs. The caller frees it, whatever happened. */
	struct snapshot about;
	unsigned long count;	/* of the calls to @found */
	u64 other_msr;		/* of the last message that was not about the PMU */
};

/* A NULL or "-" @path is standard input. Reports its own failure, and input with no dump. */
int input_read(struct input *input, const char *path);

/* For the readers behind input_read(). */
void input_found(struct input *input, struct snapshot *snap, enum message_kind message);

#endif /* PMUDBG_INPUT_INPUT_H */
