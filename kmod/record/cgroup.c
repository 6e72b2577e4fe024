// SPDX-License-Identifier: GPL-2.0
/*
 * Filters name cgroups by id, and ids are never used again. So a session holds
 * no reference, and a cgroup that is removed simply stops matching.
 */
#include <linux/cgroup.h>

#include "kmod/netlink.h"
#include "kmod/record/record.h"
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

static int find_by_path(const char *path, u64 *id)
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
static int find_by_path(const char *path, u64 *id) { return -ENOENT; }
bool pmudbg_cgroup_exists(u64 id) { return false; }
u64 pmudbg_cgroup_current(void) { return 0; }
bool pmudbg_cgroup_under(u64 id) { return false; }
#endif

static int put_cgroup_id(struct sk_buff *skb, void *id)
{
	return nla_put_u64_64bit(skb, PMUDBG_A_CGROUP_ID, *(u64 *)id, PMUDBG_A_PAD);
}

int pmudbg_cgroup_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *path = info->attrs[PMUDBG_A_CGROUP_PATH];
	u64 id;

	if (GENL_REQ_ATTR_CHECK(info, PMUDBG_A_CGROUP_PATH))
		return pmudbg_refuse(info->extack, NULL, -EINVAL, "a cgroup's path is required");

	if (find_by_path(nla_data(path), &id))
		return pmudbg_refuse(info->extack, path, -ENOENT, "there is no such cgroup");
	return pmudbg_reply(info, GENLMSG_DEFAULT_SIZE, put_cgroup_id, &id);
}
