/* SPDX-License-Identifier: GPL-2.0 */
/* Picks dumps and messages out of a kernel log, a line at a time. */
#ifndef PMUDBG_INPUT_LOG_H
#define PMUDBG_INPUT_LOG_H

#include "input/input.h"

struct log;

struct log *log_begin(struct input *input);
void log_add_line(struct log *log, const char *line, size_t length, unsigned long number);
/* Hands on what no further line could change. */
void log_catch_up(struct log *log);
/* After a pause in the input: hands on all but dumps that are seen to be incomplete. */
void log_settle(struct log *log);
/* Hands on the rest, and frees @log. @unended says that the last line had no newline. */
void log_end(struct log *log, bool unended);

/* Teaches @scanner each phrase that a kernel may print and that the reader knows. */
void log_add_phrases(struct phrase_scanner *scanner, phrase_found_t *found);

#endif /* PMUDBG_INPUT_LOG_H */
