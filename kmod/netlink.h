/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_NETLINK_H
#define PMUDBG_NETLINK_H

#include <net/genetlink.h>

extern struct genl_family pmudbg_family;

/* For a @reason that is no literal. @attr may be NULL. Returns @err. */
static inline int pmudbg_refuse(struct netlink_ext_ack *extack, const struct nlattr *attr, int err,
				const char *reason)
{
	NL_SET_BAD_ATTR(extack, attr);
	if (extack)
		extack->_msg = reason;
	return err;
}

/* query.c: PMUDBG_CMD_CPU_GET and PMUDBG_CMD_LBR_GET. */
int pmudbg_query_doit(struct sk_buff *request, struct genl_info *info);
int pmudbg_query_start(struct netlink_callback *cb);
int pmudbg_query_dumpit(struct sk_buff *skb, struct netlink_callback *cb);

/* reply.c: each adds what one CPU has to say to a message, or returns an errno. */
int pmudbg_reply_cpu(struct sk_buff *skb, unsigned int cpu);
int pmudbg_reply_lbr(struct sk_buff *skb, unsigned int cpu, u64 filter);

/* Above either reply at its largest: 96 registers and 48 owners with long names. */
#define PMUDBG_REPLY_SIZE	(15 * 1024)

#endif /* PMUDBG_NETLINK_H */
