/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_COMMANDS_H
#define PMUDBG_COMMANDS_H

#include "core/cli.h"

/* Weak, so that a build may leave a command out. */
#pragma weak dump_command
#pragma weak doctor_command
#pragma weak decode_command
#pragma weak diff_command
#pragma weak lbr_command
#pragma weak classify_command
#pragma weak record_command
#pragma weak probe_command

extern const struct command dump_command;
extern const struct command doctor_command;
extern const struct command decode_command;
extern const struct command diff_command;
extern const struct command lbr_command;
extern const struct command classify_command;
extern const struct command record_command;
extern const struct command probe_command;

#endif /* PMUDBG_COMMANDS_H */
