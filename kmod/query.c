// SPDX-License-Identifier: GPL-2.0
/* Netlink requests that ask about one CPU, or about each in turn. */
#include "kmod/compat.h"
#include "kmod/netlink.h"
#include "lib/branch-filter.h"

/* Lies in the netlink callback's ctx. */
struct query_dump {
	unsigned int next_cpu;
};

static u64 branch_filter(struct nlattr **attrs)
{
	const struct nlattr *filter = attrs[PMUDBG_A_BRANCH_FILTER];

	return pmudbg_br_filter_complete(filter ? nla_get_u64(filter) : 0);
}

static u8 command(const struct nlmsghdr *request)
{
	return ((const struct genlmsghdr *)nlmsg_data(request))->cmd;
}

static int check_query(u8 cmd, struct nlattr **attrs, struct netlink_ext_ack *extack)
{
	const char *problem;

	if (cmd != PMUDBG_CMD_LBR_GET)
		return 0;

	problem = pmudbg_br_filter_check(branch_filter(attrs));
	if (problem)
		return pmudbg_refuse(extack, attrs[PMUDBG_A_BRANCH_FILTER], -EINVAL, problem);
	return 0;
}

static int fill_reply(struct sk_buff *skb, u32 portid, const struct nlmsghdr *request,
		      struct nlattr **attrs, unsigned int cpu, int flags)
{
	u8 cmd = command(request);
	void *header = genlmsg_put(skb, portid, request->nlmsg_seq, &pmudbg_family, flags, cmd);
	int err;

	if (!header)
		return -EMSGSIZE;

	if (cmd == PMUDBG_CMD_LBR_GET)
		err = pmudbg_reply_lbr(skb, cpu, branch_filter(attrs));
	else
		err = pmudbg_reply_cpu(skb, cpu);

	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return err;
}

int pmudbg_query_doit(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *cpu = info->attrs[PMUDBG_A_CPU];
	struct sk_buff *reply;
	int err;

	err = check_query(info->genlhdr->cmd, info->attrs, info->extack);
	if (err)
		return err;
	if (GENL_REQ_ATTR_CHECK(info, PMUDBG_A_CPU) || info->attrs[PMUDBG_A_CPU_MASK])
		return pmudbg_refuse(info->extack, NULL, -EINVAL,
				     "a single request takes a cpu; a cpu-mask needs a dump");

	reply = genlmsg_new(PMUDBG_REPLY_SIZE, GFP_KERNEL);
	if (!reply)
		return -ENOMEM;

	err = fill_reply(reply, info->snd_portid, info->nlhdr, info->attrs, nla_get_u32(cpu), 0);
	if (!err)
		return genlmsg_reply(reply, info);

	nlmsg_free(reply);
	if (err == -ENXIO)
		return pmudbg_refuse(info->extack, cpu, err, "that CPU is not online");
	return err;
}

/* One CPU a call, into a buffer that always holds it, so that no CPU is interrupted twice. */
int pmudbg_query_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct query_dump *dump = (struct query_dump *)cb->ctx;
	struct nlattr **attrs = pmudbg_dump_attrs(cb);
	unsigned int cpu = dump->next_cpu;
	int err;

	BUILD_BUG_ON(sizeof(*dump) > sizeof(cb->ctx));
	err = check_query(command(cb->nlh), attrs, cb->extack);
	if (err)
		return err;
	if (attrs[PMUDBG_A_CPU])
		return pmudbg_refuse(cb->extack, NULL, -EINVAL, "a dump takes a cpu-mask, not a cpu");

	for_each_set_bit_from(cpu, cpumask_bits(cpu_online_mask), nr_cpu_ids) {
		if (!pmudbg_mask_has_cpu(attrs[PMUDBG_A_CPU_MASK], cpu))
			continue;

		err = fill_reply(skb, NETLINK_CB(cb->skb).portid, cb->nlh, attrs, cpu, NLM_F_MULTI);
		if (err == -ENXIO)
			continue;
		if (err)
			return err;
		dump->next_cpu = cpu + 1;
		return skb->len;
	}
	return 0;
}
