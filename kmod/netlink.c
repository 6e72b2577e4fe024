// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: its commands, what each accepts, and who may use them. */
#include <linux/module.h>
#include <linux/pmudbg.h>

#include "kmod/access.h"
#include "kmod/compat.h"
#include "kmod/events.h"
#include "kmod/netlink.h"
#include "kmod/record/record.h"
#include "kmod/stream.h"
#include "kmod/trace/trace.h"

static const struct nla_policy cpu_get_policy[] = {
	[PMUDBG_A_CPU]		 = NLA_POLICY_MAX(NLA_U32, PMUDBG_MAX_CPUS - 1),
	[PMUDBG_A_CPU_MASK]	 = { .type = NLA_BINARY, .len = PMUDBG_MAX_CPUS / 8 },
};

static const struct nla_policy lbr_get_policy[] = {
	[PMUDBG_A_CPU]		 = NLA_POLICY_MAX(NLA_U32, PMUDBG_MAX_CPUS - 1),
	[PMUDBG_A_CPU_MASK]	 = { .type = NLA_BINARY, .len = PMUDBG_MAX_CPUS / 8 },
	[PMUDBG_A_BRANCH_FILTER] = { .type = NLA_U64 },
};

/* No handler checks permission: see pmudbg_netlink_init(). A dump has no .start of its own. */
static struct genl_ops ops[] __ro_after_init = {
	{
		.cmd		= PMUDBG_CMD_CPU_GET,
		.policy		= cpu_get_policy,
		.maxattr	= ARRAY_SIZE(cpu_get_policy) - 1,
		.doit		= pmudbg_query_doit,
		.dumpit		= pmudbg_query_dumpit,
	}, {
		.cmd		= PMUDBG_CMD_LBR_GET,
		.policy		= lbr_get_policy,
		.maxattr	= ARRAY_SIZE(lbr_get_policy) - 1,
		.doit		= pmudbg_query_doit,
		.dumpit		= pmudbg_query_dumpit,
	}, {
		.cmd		= PMUDBG_CMD_RECORD_START,
		.policy		= pmudbg_record_start_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_record_start_policy) - 1,
		.doit		= pmudbg_record_start_doit,
	}, {
		.cmd		= PMUDBG_CMD_RECORD_GET,
		.policy		= pmudbg_stream_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_stream_policy) - 1,
		.doit		= pmudbg_stream_status_doit,
	}, {
		.cmd		= PMUDBG_CMD_RECORD_STOP,
		.policy		= pmudbg_stream_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_stream_policy) - 1,
		.doit		= pmudbg_stream_status_doit,
	}, {
		.cmd		= PMUDBG_CMD_CGROUP_GET,
		.policy		= pmudbg_cgroup_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_cgroup_policy) - 1,
		.doit		= pmudbg_cgroup_get_doit,
	}, {
		.cmd		= PMUDBG_CMD_EVENT_GET,
		.policy		= pmudbg_event_get_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_event_get_policy) - 1,
		.dumpit		= pmudbg_event_get_dumpit,
		.done		= pmudbg_event_get_done,
	}, {
		.cmd		= PMUDBG_CMD_TRACE_START,
		.policy		= pmudbg_trace_start_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_trace_start_policy) - 1,
		.doit		= pmudbg_trace_start_doit,
	}, {
		.cmd		= PMUDBG_CMD_CATCH_START,
		.policy		= pmudbg_catch_start_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_catch_start_policy) - 1,
		.doit		= pmudbg_catch_start_doit,
	}, {
		.cmd		= PMUDBG_CMD_INCIDENT_GET,
		.policy		= pmudbg_incident_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_incident_policy) - 1,
		.doit		= pmudbg_incident_get_doit,
	}, {
		.cmd		= PMUDBG_CMD_INCIDENT_DEL,
		.policy		= pmudbg_incident_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_incident_policy) - 1,
		.doit		= pmudbg_incident_del_doit,
	},
};

static int (*dumpits[PMUDBG_CMD_MAX + 1])(struct sk_buff *skb,
					  struct netlink_callback *cb) __ro_after_init;

static int pre_doit(const struct genl_split_ops *op, struct sk_buff *request,
		    struct genl_info *info)
{
	return pmudbg_permit_request(request, info->extack);
}

static int start_dump(struct netlink_callback *cb)
{
	cb->min_dump_alloc = PMUDBG_REPLY_SIZE;
	return 0;
}

/* Not in ->start(), where Linux 6.1 has no extended ACK to carry the reason. */
static int permitted_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *header = nlmsg_data(cb->nlh);
	int err;

	err = pmudbg_permit_request(cb->skb, cb->extack);
	if (err)
		return err;
	return dumpits[header->cmd](skb, cb);
}

struct genl_family pmudbg_family __ro_after_init = {
	.name		= PMUDBG_GENL_NAME,
	.version	= PMUDBG_GENL_VERSION,
	.module		= THIS_MODULE,
	.ops		= ops,
	.n_ops		= ARRAY_SIZE(ops),
	.pre_doit	= pre_doit,
	.parallel_ops	= true,
	/* The capability counts in the initial user namespace, whatever the network's. */
	.netnsok	= true,
};

int pmudbg_reply(struct genl_info *info, size_t size, int (*fill)(struct sk_buff *skb, void *arg),
		 void *arg)
{
	struct sk_buff *skb = genlmsg_new(size, GFP_KERNEL);
	void *header;
	int err;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &pmudbg_family, 0, info->genlhdr->cmd);
	err = header ? fill(skb, arg) : -EMSGSIZE;
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

int pmudbg_refuse(struct netlink_ext_ack *extack, const struct nlattr *attr, int err,
		  const char *reason)
{
	NL_SET_BAD_ATTR(extack, attr);
	nl_set_extack_cookie_u64(extack, PMUDBG_REFUSAL_REQUEST);
	if (reason)
		pmudbg_extack_set(extack, reason);
	return err;
}

/*
 * No genl flag asks for CAP_PERFMON, and dumps have nothing like .pre_doit. So
 * every dump in the table is put behind the same check here.
 */
int __init pmudbg_netlink_init(void)
{
	for (struct genl_ops *op = ops; op < ops + ARRAY_SIZE(ops); op++) {
		if (!op->dumpit)
			continue;
		if (WARN_ON(op->start))
			return -EINVAL;
		dumpits[op->cmd] = op->dumpit;
		op->start = start_dump;
		op->dumpit = permitted_dumpit;
	}
	return genl_register_family(&pmudbg_family);
}

void pmudbg_netlink_exit(void)
{
	genl_unregister_family(&pmudbg_family);
}

MODULE_ALIAS_GENL_FAMILY(PMUDBG_GENL_NAME);
