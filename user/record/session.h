/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's side of the module's sampling commands. */
#ifndef PMUDBG_RECORD_SESSION_H
#define PMUDBG_RECORD_SESSION_H

#include "module/session.h"
#include "record/options.h"

/*
 * Returns the session's descriptor, or -1 after a message. @command_pid is that
 * of a child which has yet to exec @options->command.
 */
int session_start(struct module *module, const struct record_options *options, int command_pid);

/* The sample at the start of @size bytes that a session gave, or NULL if it is malformed. */
const struct pmudbg_sample *session_parse_sample(const void *bytes, size_t size);

static inline const struct pmudbg_branch *sample_branches(const struct pmudbg_sample *sample)
{
	return (const struct pmudbg_branch *)((const char *)sample + sample->size) -
	       sample->branch_count;
}

#endif /* PMUDBG_RECORD_SESSION_H */
