/* SPDX-License-Identifier: GPL-2.0 */
/* In a container, the path of a mapping names another file than it does here. */
#ifndef PMUDBG_RECORD_CONTAINER_H
#define PMUDBG_RECORD_CONTAINER_H

#include "symbols/space.h"

#define CONTAINER_ANSWERS	1024

/* Starts zeroed. */
struct containers {
	/* Recent answers, so that a sample seldom costs a system call. */
	struct container_answer {
		int pid;
		struct image *named, *actual;
	} answers[CONTAINER_ANSWERS];
	struct foreign_file *files;
	size_t count;
};

/* The file that @named's path leads to in the root of @pid; @named itself if that is gone. */
struct image *container_image(struct containers *containers, struct spaces *spaces, int pid,
			      struct image *named);
void containers_free(struct containers *containers);

#endif /* PMUDBG_RECORD_CONTAINER_H */
