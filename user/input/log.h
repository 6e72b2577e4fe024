/* SPDX-License-Identifier: GPL-2.0 */
/* Picks dumps and messages out of a kernel log, a line at a time. */
#ifndef PMUDBG_INPUT_LOG_H
#define PMUDBG_INPUT_LOG_H

#include "input/input.h"

struct log;

struct log *log_begin(struct input *input);
void log_add_line(struct log *log, const char *line, size_t length, unsigned long number);
/* Hands on what is still open, and frees @log. */
void log_end(struct log *log);

#endif /* PMUDBG_INPUT_LOG_H */
