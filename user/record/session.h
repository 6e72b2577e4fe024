/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's side of the module's sampling commands. */
#ifndef PMUDBG_RECORD_SESSION_H
#define PMUDBG_RECORD_SESSION_H

#include "module/session.h"
#include "perf/sample.h"
#include "record/options.h"

/*
 * Returns the session's descriptor, or -1 after a message. @command_pid is that
 * of a child which has yet to exec @options->command.
 */
int session_start(struct nl_socket *nlsk, struct record_options *options, int command_pid);

/* The event that was started, as perf would describe it. */
struct perf_event_attr session_attr(const struct record_options *options);

/* Takes the sample at the start of @size bytes that a session gave. Returns its size, or 0. */
size_t session_parse_sample(void *bytes, size_t size, struct sample *sample);

#endif /* PMUDBG_RECORD_SESSION_H */
