/* SPDX-License-Identifier: GPL-2.0 */
/* The file of -o. One that exists keeps its contents until there is something to replace them. */
#ifndef PMUDBG_OUTFILE_H
#define PMUDBG_OUTFILE_H

#include "core/util.h"

struct outfile {
	FILE *file;
	bool seekable;		/* a regular file that was named */

	const char *path;	/* NULL for standard output */
	int target;		/* the file that exists, while @file is a temporary one; or -1 */
	bool created, committed, failed;
	char *buffer;
};

/* Each of these reports a failure once, and returns -1. A NULL or "-" @path is standard output. */
int outfile_open(struct outfile *out, const char *path);
/* Gives up the old contents for what has been written. Writing may go on. */
int outfile_commit(struct outfile *out);
int outfile_flush(struct outfile *out);
/* Says that writing fails with the errno @error. */
int outfile_fail(struct outfile *out, int error);
/* Without a commit, it leaves the path as it found it. */
int outfile_close(struct outfile *out);

#endif /* PMUDBG_OUTFILE_H */
