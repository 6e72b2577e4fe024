// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <sys/stat.h>

#include "record/container.h"

/* All the processes of a container share one image of each file. */
struct foreign_file {
	dev_t device;
	ino_t inode;
	struct image *image;
};

static struct image *foreign_image(struct containers *containers, struct spaces *spaces,
				   const char *path, const struct stat *status)
{
	struct image *image;

	for (size_t i = 0; i < containers->count; i++)
		if (containers->files[i].device == status->st_dev &&
		    containers->files[i].inode == status->st_ino)
			return containers->files[i].image;

	/* The path lasts only as long as the process. */
	image = spaces_image(spaces, path);
	if (!image->tried)
		image_load(image);
	*array_push(containers->files, containers->count) =
		(struct foreign_file){ status->st_dev, status->st_ino, image };
	return image;
}

static struct image *look_up(struct containers *containers, struct spaces *spaces, int pid,
			     struct image *named)
{
	char *path = xasprintf("/proc/%d/root%s", pid, named->path);
	struct image *image = named;
	struct stat theirs, ours;

	if (named->path[0] == '/' && !stat(path, &theirs) &&
	    (stat(named->path, &ours) || ours.st_dev != theirs.st_dev ||
	     ours.st_ino != theirs.st_ino))
		image = foreign_image(containers, spaces, path, &theirs);
	free(path);
	return image;
}

struct image *container_image(struct containers *containers, struct spaces *spaces, int pid,
			      struct image *named)
{
	size_t slot = ((uintptr_t)named / sizeof(*named) + pid) % CONTAINER_ANSWERS;
	struct container_answer *answer = &containers->answers[slot];

	if (answer->pid != pid || answer->named != named)
		*answer = (struct container_answer){
			pid, named, look_up(containers, spaces, pid, named)
		};
	return answer->actual;
}

void containers_free(struct containers *containers)
{
	free(containers->files);
}
