/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts many files into groups within which there is no change. */
#ifndef PMUDBG_EXPLAIN_FLEET_H
#define PMUDBG_EXPLAIN_FLEET_H

#include "explain/by-type.h"
#include "source/input.h"

struct fleet_file {
	const char *path;
	bool left_out;
	struct twins *twins;
	struct fleet_file *next;	/* of its group, in the order given */
};

struct fleet_group {
	struct fleet_file *files;
	size_t nr_files;
	struct twins *twins;
};

struct fleet {
	/* The caller sets these. */
	int (*read)(void *data, const char *path, struct snapshot *snap);
	void *data;
	unsigned int flags;	/* enum changes_flags */

	struct fleet_file *files;
	size_t nr_files;
	struct fleet_group **groups;	/* the largest first */
	size_t nr_groups;
	struct unreadable unreadable;
	bool unresponsive;	/* some CPU did not answer */
	bool uncertain;		/* as in struct changes */

	struct twins **twins;
	size_t nr_twins;
	void *by_digest;
	size_t held;		/* bytes of profiles that stay in memory */
};

/* A file that cannot be compared is reported, and the others are still grouped. */
void fleet_read(struct fleet *fleet, char *const *paths, size_t count);
/* Gives @take the changes from the first group to @group. They do not outlast the call. */
void fleet_changes(struct fleet *fleet, const struct fleet_group *group,
		   void (*take)(void *data, const struct changes *changes), void *data);
void fleet_free(struct fleet *fleet);

#endif /* PMUDBG_EXPLAIN_FLEET_H */
