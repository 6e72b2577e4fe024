/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_CLASSIFY_H
#define PMUDBG_CLASSIFY_H

#include "core/lines.h"

struct classify_options {
	const char **elf_paths;
	size_t elf_count;
	const char *symfs, *output;
	u64 filter, top;
	bool thunks, summary, json;
	bool bytes, is_32bit;
};

/* Each reads @in to its end, prints to @out and returns the exit status. */
int classify_bytes(const struct classify_options *options, struct lines *in, FILE *out);
int classify_recording(const struct classify_options *options, struct lines *in, FILE *out);

/* NULL, or why @line, the last one read, is no line of text. */
const char *line_defect(const struct lines *in, const char *line);
/* Reports that the line last read makes no sense, unless @count says that many have been. */
void report_bad_line(const struct lines *in, unsigned long *count, const char *problem);

#endif /* PMUDBG_CLASSIFY_H */
