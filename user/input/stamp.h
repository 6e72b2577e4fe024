/* SPDX-License-Identifier: GPL-2.0 */
/* What dmesg, syslog, the journal and the tracers put before a message. */
#ifndef PMUDBG_INPUT_STAMP_H
#define PMUDBG_INPUT_STAMP_H

#include "snapshot/snapshot.h"

#define COMM_SIZE	32

struct stamp {
	char time[STAMP_SIZE];	/* in the log's own words; may be empty */
	bool kernel;		/* the line is a kernel log's */
	bool traced;		/* it is a tracer's, which gives the rest */
	u32 cpu, pid;
	char comm[COMM_SIZE];
};

/*
 * Whether the line at @text starts with a stamp. The line ends at @line_end, but a
 * tracer's stamp is long enough to be wrapped, and may go on up to @end.
 */
bool stamp_parse(const char *text, const char *line_end, const char *end, struct stamp *stamp);

#endif /* PMUDBG_INPUT_STAMP_H */
