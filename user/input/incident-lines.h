/* SPDX-License-Identifier: GPL-2.0 */
/* The lines with which the module describes a write, in the kernel log and in debugfs. */
#ifndef PMUDBG_INPUT_INCIDENT_LINES_H
#define PMUDBG_INPUT_INCIDENT_LINES_H

#include "snapshot/incident.h"

/* Each takes the text after the line's label. Returns NULL, or what is wrong with it. */
const char *incident_add_write_line(struct incident *incident, const char *text);
const char *incident_add_stack_line(struct incident *incident, const char *text);

#endif /* PMUDBG_INPUT_INCIDENT_LINES_H */
