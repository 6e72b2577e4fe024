// SPDX-License-Identifier: GPL-2.0
/*
 * The new contents are copied into the old file, not renamed over it, so that its links
 * and its permissions stay, and so that whoever has it open sees them.
 */
#include <fcntl.h>
#include <libgen.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/outfile.h"

#define BUFFER_SIZE	(256 << 10)
/* Samples hold the kernel's and other users' addresses. */
#define OWNER_ONLY	0600

int outfile_fail(struct outfile *out, int error)
{
	if (!out->failed)
		notice("cannot write %s: %s", out->path ?: "the output", strerror(error));
	out->failed = true;
	return -1;
}

/* Beside @path if it can be, since /tmp may be small. */
static int open_temporary(const char *path)
{
	char *copy = xstrdup(path);
	int fd = open(dirname(copy), O_TMPFILE | O_RDWR | O_CLOEXEC, OWNER_ONLY);

	free(copy);
	return fd >= 0 ? fd : open(P_tmpdir, O_TMPFILE | O_RDWR | O_CLOEXEC, OWNER_ONLY);
}

static int open_path(struct outfile *out)
{
	struct stat status;
	int fd;

	out->created = lstat(out->path, &status) && errno == ENOENT;
	fd = open(out->path, O_WRONLY | O_CREAT | O_CLOEXEC, OWNER_ONLY);
	if (fd < 0 || fstat(fd, &status))
		return -1;
	out->seekable = S_ISREG(status.st_mode);
	if (!out->seekable || out->created)
		return fd;
	out->target = fd;
	return open_temporary(out->path);
}

int outfile_open(struct outfile *out, const char *path)
{
	int fd;

	*out = (struct outfile){ .path = path && strcmp(path, "-") ? path : NULL, .target = -1 };
	fd = out->path ? open_path(out) : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	out->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!out->file)
		return outfile_fail(out, errno);
	out->buffer = must(malloc(BUFFER_SIZE));
	setvbuf(out->file, out->buffer, isatty(fd) ? _IOLBF : _IOFBF, BUFFER_SIZE);
	return 0;
}

int outfile_flush(struct outfile *out)
{
	if (out->failed || fflush(out->file) || ferror(out->file))
		return outfile_fail(out, errno ?: EIO);
	return 0;
}

static int replace_target(struct outfile *out)
{
	int temporary = fileno(out->file);
	off_t size = lseek(temporary, 0, SEEK_END), done = 0;

	/* A full disk shows here, while the old contents are still whole. */
	if (size && fallocate(out->target, FALLOC_FL_KEEP_SIZE, 0, size) && errno == ENOSPC)
		return -1;
	while (done < size)
		if (sendfile(out->target, temporary, &done, size - done) <= 0)
			return -1;
	if (ftruncate(out->target, size) || dup3(out->target, temporary, O_CLOEXEC) < 0)
		return -1;
	return 0;
}

int outfile_commit(struct outfile *out)
{
	if (out->committed)
		return 0;
	if (outfile_flush(out))
		return -1;
	if (out->target >= 0 && replace_target(out))
		return outfile_fail(out, errno);
	out->committed = true;
	return 0;
}

int outfile_close(struct outfile *out)
{
	if (!out->file)
		return -1;
	if (out->committed)
		outfile_flush(out);
	if (fclose(out->file) && out->committed)
		outfile_fail(out, errno);
	if (out->target >= 0)
		close(out->target);
	if (out->created && !out->committed)
		unlink(out->path);
	free(out->buffer);
	return out->failed ? -1 : 0;
}
