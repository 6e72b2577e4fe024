// SPDX-License-Identifier: GPL-2.0
/*
 * A path as /proc/PID/cgroup shows it starts at the root of the cgroup
 * namespace, which no mount need show. So the module resolves those.
 */
#include <limits.h>
#include <mntent.h>
#include <sys/stat.h>

#include "record/cgroup.h"
#include "record/session.h"

#define V2_LINE_PREFIX	"0::"

enum mount_kind {
	MOUNT_NONE,
	MOUNT_V1,
	MOUNT_V2,
};

/* What kind of cgroup mount @path is written with: the innermost, if there are several. */
static enum mount_kind mount_of(const char *path)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	enum mount_kind kind = MOUNT_NONE;
	const struct mntent *mount;
	size_t longest = 0;

	while (mounts && (mount = getmntent(mounts))) {
		size_t length = strlen(mount->mnt_dir);
		bool v2 = !strcmp(mount->mnt_type, "cgroup2");

		if ((v2 || !strcmp(mount->mnt_type, "cgroup")) && length >= longest &&
		    !strncmp(path, mount->mnt_dir, length) && strchr("/", path[length])) {
			kind = v2 ? MOUNT_V2 : MOUNT_V1;
			longest = length;
		}
	}
	if (mounts)
		endmntent(mounts);
	return kind;
}

/* If so, perf takes a bare path to be in that hierarchy. */
static bool perf_event_is_on_v1(void)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	char *line = NULL;
	size_t size = 0;
	bool found = false;

	while (file && !found && getline(&line, &size, file) > 0) {
		char *rest = line;

		strsep(&rest, ":");
		found = rest && strstr(strsep(&rest, ":"), "perf_event");
	}
	free(line);
	if (file)
		fclose(file);
	return found;
}

static int no_such_cgroup(const char *path)
{
	return fail("--filter: the cgroup '%s' does not exist; write it as /proc/PID/cgroup shows it",
		    path);
}

/* A cgroup's id is its directory's inode number. */
static int resolve_directory(const char *path, u64 *id)
{
	struct stat status;

	if (stat(path, &status) || !S_ISDIR(status.st_mode))
		return no_such_cgroup(path);
	*id = status.st_ino;
	return 0;
}

static int resolve(struct nl_socket *nlsk, const char *path, u64 *id)
{
	size_t prefix = strstr(path, V2_LINE_PREFIX) == path ? strlen(V2_LINE_PREFIX) : 0;
	enum mount_kind mount = mount_of(path);
	int err;

	if (mount == MOUNT_V2)
		return resolve_directory(path, id);
	if (mount == MOUNT_V1)
		return fail("--filter: '%s' is in a cgroup v1 hierarchy, which is not supported, not even perf_event's; name a cgroup2 group",
			    path);
	if (!prefix && perf_event_is_on_v1())
		return fail("--filter: '%s' would be in the cgroup v1 perf_event hierarchy, which is not supported; write '" V2_LINE_PREFIX "%s' for the cgroup2 group",
			    path, path);

	err = strlen(path) < PATH_MAX ? session_cgroup_id(nlsk, path + prefix, id) : -ENOENT;
	if (err == -ENOENT)
		return no_such_cgroup(path);
	return err ? fail("%s", nlsk->problem) : 0;
}

int cgroups_resolve(struct filter *filter, struct nl_socket *nlsk)
{
	int err = 0;

	for (unsigned int i = 0; i < filter->program.count && !err; i++) {
		struct pmudbg_comparison *comparison = &filter->program.comparisons[i];
		struct span value = filter->sources[i].value;
		char *path;

		if (comparison->term != PMUDBG_TERM_CGROUP)
			continue;
		path = must(strndup(value.start, value.length));
		err = resolve(nlsk, path, &comparison->value);
		free(path);
	}
	return err;
}
