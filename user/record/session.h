/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's side of the module's sampling commands. */
#ifndef PMUDBG_RECORD_SESSION_H
#define PMUDBG_RECORD_SESSION_H

#include "module/socket.h"
#include "record/options.h"

/* The members are those of the PMUDBG_A_STATUS nest. */
struct session_status {
	u64 seen, kept, filtered, lost;
	u64 dropped[PMUDBG_MAX_COMPARISONS];
	size_t clause_count;
	u64 throttled;
	u64 time_enabled, time_running;
	u32 errors, hotplugs;
	struct cpulist left, joined, failed;
};

/*
 * Returns the session's descriptor, or -1 after a message. @command_pid is that
 * of a child which has yet to exec @options->command.
 */
int session_start(struct module *module, const struct record_options *options, int command_pid);

/* @command is PMUDBG_CMD_RECORD_GET or PMUDBG_CMD_RECORD_STOP. Reports its own failure. */
int session_status(struct module *module, int fd, u8 command, struct session_status *status);

/* Returns 0, or a negative errno with @module->problem set. */
int session_cgroup_id(struct module *module, const char *path, u64 *id);

/* Fills the struct session_status at @data from a reply. Returns 0 or -EBADMSG. */
int session_parse_status(const struct nlmsghdr *reply, void *data);

/* The sample at the start of @size bytes that a session gave, or NULL if it is malformed. */
const struct pmudbg_sample *session_parse_sample(const void *bytes, size_t size);

static inline const struct pmudbg_branch *sample_branches(const struct pmudbg_sample *sample)
{
	return (const struct pmudbg_branch *)((const char *)sample + sample->size) -
	       sample->branch_count;
}

#endif /* PMUDBG_RECORD_SESSION_H */
