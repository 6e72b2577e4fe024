// SPDX-License-Identifier: GPL-2.0
/*
 * Filters name cgroups by id, and ids are never used again. So a session holds
 * no reference, and a cgroup that is removed simply stops matching.
 */
#include <linux/cgroup.h>

#include "kmod/record/session.h"

#ifdef CONFIG_CGROUPS
static int id_of(struct cgroup *cgroup, u64 *id)
{
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	*id = cgroup_id(cgroup);
	cgroup_put(cgroup);
	return 0;
}

int pmudbg_cgroup_find(const char *path, u64 *id)
{
	return id_of(cgroup_get_from_path(path), id);
}

bool pmudbg_cgroup_exists(u64 id)
{
	return !id_of(cgroup_get_from_id(id), &id);
}

u64 pmudbg_cgroup_current(void)
{
	u64 id;

	rcu_read_lock();
	id = cgroup_id(task_dfl_cgroup(current));
	rcu_read_unlock();
	return id;
}

bool pmudbg_cgroup_under(u64 id)
{
	struct cgroup *cgroup;

	rcu_read_lock();
	cgroup = task_dfl_cgroup(current);
	while (cgroup && cgroup_id(cgroup) != id)
		cgroup = cgroup_parent(cgroup);
	rcu_read_unlock();
	return cgroup;
}
#else
int pmudbg_cgroup_find(const char *path, u64 *id) { return -ENOENT; }
bool pmudbg_cgroup_exists(u64 id) { return false; }
u64 pmudbg_cgroup_current(void) { return 0; }
bool pmudbg_cgroup_under(u64 id) { return false; }
#endif
