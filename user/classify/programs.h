/* SPDX-License-Identifier: GPL-2.0 */
/* The files given with --elf: where a recording has them, and whether they fit it. */
#ifndef PMUDBG_PROGRAMS_H
#define PMUDBG_PROGRAMS_H

#include "classify/script.h"
#include "symbols/space.h"

struct program {
	struct image *image;
	char *real_path;
	bool named;		/* the recording names this very file */
	char *stand_in_for;	/* else the first file in it with the same layout */
	bool other_build;	/* the recording has its name with another build id */
	u64 records, misfits;	/* from its text; those that no instruction there made */
	bool warned;
};

/* Starts zeroed. */
struct programs {
	struct program *list;
	size_t count;
	struct spaces spaces;
	bool has_mappings;
};

/* Reports its own failure. */
int programs_add(struct programs *programs, const char *path);
void programs_free(struct programs *programs);

/* NULL for any image that was not given with --elf. */
struct program *programs_find(const struct programs *programs, const struct image *image);

/* Follows an mmap, fork, exec or exit event. */
void programs_follow(struct programs *programs, const struct script_line *event);

/* Whose @sample it is, as far as the line and the events so far tell. */
int programs_pid(struct programs *programs, const struct script_line *sample);
struct place programs_locate(struct programs *programs, int pid, u64 address,
			     const struct brstack_file *file);

#endif /* PMUDBG_PROGRAMS_H */
