/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each process has mapped, followed from mmap, fork and exec events. Feed
 * them in order, between the samples. A process need not be alive.
 */
#ifndef PMUDBG_SPACE_H
#define PMUDBG_SPACE_H

#include "symbols/image.h"

struct mapping {
	u64 start, end;
	u64 offset;		/* of start, in the file */
	struct image *image;
	bool guessed;		/* the image is a stand-in for the file that was mapped */
};

/* Starts zeroed. */
struct spaces {
	void *processes, *images;
	struct process *recent;
	struct image *kernel;
};

void spaces_free(struct spaces *spaces);

/* The one image for @path. spaces_find() opens its file when it first needs it. */
struct image *spaces_image(struct spaces *spaces, const char *path);

/* Each replaces whatever it overlaps. Give them only executable mappings. */
void spaces_add(struct spaces *spaces, int pid, const struct mapping *mapping);
void spaces_mmap(struct spaces *spaces, int pid, u64 start, u64 length, u64 offset,
		 const char *path);
/* Adds what a live process has mapped now. False if it is gone or not ours to see. */
bool spaces_read_proc(struct spaces *spaces, int pid);

void spaces_fork(struct spaces *spaces, int child, int parent);
void spaces_exec(struct spaces *spaces, int pid);
/* Frees the map of a process that will have no more samples. */
void spaces_forget(struct spaces *spaces, int pid);

bool spaces_has_process(struct spaces *spaces, int pid);
/* NULL if nothing is mapped there. It lasts until the next change. */
const struct mapping *spaces_mapping(struct spaces *spaces, int pid, u64 address);
struct place mapping_place(const struct mapping *mapping, u64 address);

/* Where @address is, in @pid or in the running kernel. */
struct place spaces_find(struct spaces *spaces, int pid, u64 address);

#endif /* PMUDBG_SPACE_H */
