// SPDX-License-Identifier: GPL-2.0
/* The netlink commands of sampling. */
#include <linux/file.h>

#include "kmod/netlink.h"
#include "kmod/record/record.h"
#include "kmod/record/session.h"

/* Above a status with every clause and three of the largest CPU masks. */
#define REPLY_SIZE	(6 * 1024)

const struct nla_policy pmudbg_record_session_policy[] = {
	[PMUDBG_A_SESSION_FD]	= { .type = NLA_U32 },
};

const struct nla_policy pmudbg_cgroup_policy[] = {
	[PMUDBG_A_CGROUP_PATH]	= { .type = NLA_NUL_STRING, .len = PATH_MAX - 1 },
};

static int reply(struct genl_info *info, int (*fill)(struct sk_buff *skb, const void *arg),
		 const void *arg)
{
	struct sk_buff *skb = genlmsg_new(REPLY_SIZE, GFP_KERNEL);
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &pmudbg_family, 0, info->genlhdr->cmd);
	if (!header || fill(skb, arg)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int put_fd(struct sk_buff *skb, const void *fd)
{
	return nla_put_u32(skb, PMUDBG_A_SESSION_FD, *(const int *)fd);
}

int pmudbg_record_start_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct file *file;
	int fd, err;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return pmudbg_refuse(info->extack, NULL, fd, "the session needs a file descriptor");

	file = pmudbg_session_start(info);
	if (IS_ERR(file)) {
		err = PTR_ERR(file);
		goto put_fd;
	}
	err = reply(info, put_fd, &fd);
	if (err)
		goto put_file;

	fd_install(fd, file);
	return 0;

put_file:
	fput(file);
put_fd:
	put_unused_fd(fd);
	return err;
}

static int put_count(struct sk_buff *skb, int type, u64 count)
{
	return nla_put_u64_64bit(skb, type, count, PMUDBG_A_STATUS_PAD);
}

static int put_cpus(struct sk_buff *skb, int type, const struct cpumask *cpus)
{
	if (cpumask_empty(cpus))
		return 0;
	return nla_put(skb, type, BITS_TO_BYTES(nr_cpu_ids), cpumask_bits(cpus));
}

static int put_status(struct sk_buff *skb, const void *arg)
{
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_STATUS);
	const struct pmudbg_status *status = arg;
	const struct pmudbg_health *health = &status->health;

	if (!nest ||
	    put_count(skb, PMUDBG_A_STATUS_SEEN, status->seen) ||
	    put_count(skb, PMUDBG_A_STATUS_KEPT, status->counts.kept) ||
	    put_count(skb, PMUDBG_A_STATUS_FILTERED, status->filtered) ||
	    put_count(skb, PMUDBG_A_STATUS_LOST, status->counts.lost) ||
	    put_count(skb, PMUDBG_A_STATUS_THROTTLED, status->counts.throttled) ||
	    put_count(skb, PMUDBG_A_STATUS_BRANCHES, status->counts.branches) ||
	    put_count(skb, PMUDBG_A_STATUS_TIME_ENABLED, health->time_enabled) ||
	    put_count(skb, PMUDBG_A_STATUS_TIME_RUNNING, health->time_running) ||
	    nla_put_u32(skb, PMUDBG_A_STATUS_ERRORS, health->errors) ||
	    nla_put_u32(skb, PMUDBG_A_STATUS_HOTPLUGS, health->hotplugs) ||
	    put_cpus(skb, PMUDBG_A_STATUS_CPUS_LEFT, &health->left) ||
	    put_cpus(skb, PMUDBG_A_STATUS_CPUS_JOINED, &health->joined) ||
	    put_cpus(skb, PMUDBG_A_STATUS_CPUS_FAILED, &health->failed))
		return -EMSGSIZE;

	for (unsigned int i = 0; i < status->clause_count; i++)
		if (put_count(skb, PMUDBG_A_STATUS_DROPPED, status->counts.dropped[i]))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int reply_status(struct pmudbg_session *session, struct genl_info *info)
{
	struct pmudbg_status *status;
	int err;

	if (info->genlhdr->cmd == PMUDBG_CMD_RECORD_STOP)
		pmudbg_session_stop(session);

	status = pmudbg_session_status(session);
	if (!status)
		return -ENOMEM;
	err = reply(info, put_status, status);
	kfree(status);
	return err;
}

int pmudbg_record_status_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *fd = info->attrs[PMUDBG_A_SESSION_FD];
	struct pmudbg_session *session;
	struct file *file;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, PMUDBG_A_SESSION_FD))
		return pmudbg_refuse(info->extack, NULL, -EINVAL,
				     "a session's descriptor is required");

	file = fget(nla_get_u32(fd));
	session = file ? pmudbg_session_of(file) : NULL;
	if (session)
		err = reply_status(session, info);
	else
		err = pmudbg_refuse(info->extack, fd, -EBADF,
				    "that descriptor is not a session of this process");
	if (file)
		fput(file);
	return err;
}

static int put_cgroup_id(struct sk_buff *skb, const void *id)
{
	return nla_put_u64_64bit(skb, PMUDBG_A_CGROUP_ID, *(const u64 *)id, PMUDBG_A_PAD);
}

int pmudbg_cgroup_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *path = info->attrs[PMUDBG_A_CGROUP_PATH];
	u64 id;

	if (GENL_REQ_ATTR_CHECK(info, PMUDBG_A_CGROUP_PATH))
		return pmudbg_refuse(info->extack, NULL, -EINVAL, "a cgroup's path is required");

	if (pmudbg_cgroup_find(nla_data(path), &id))
		return pmudbg_refuse(info->extack, path, -ENOENT, "there is no such cgroup");
	return reply(info, put_cgroup_id, &id);
}
