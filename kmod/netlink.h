/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_NETLINK_H
#define PMUDBG_NETLINK_H

#include <linux/pmudbg.h>
#include <net/genetlink.h>

/* Above any one reply: the largest has 96 registers and 48 owners with long names. */
#define PMUDBG_REPLY_SIZE	(15 * 1024)

extern struct genl_family pmudbg_family;

/*
 * Refuses what an admitted caller asked for, and returns @err. @attr and
 * @reason may be NULL. @reason is a constant of at most 79 characters.
 */
int pmudbg_refuse(struct netlink_ext_ack *extack, const struct nlattr *attr, int err,
		  const char *reason);

int pmudbg_netlink_init(void);
void pmudbg_netlink_exit(void);

/* query.c: PMUDBG_CMD_CPU_GET and PMUDBG_CMD_LBR_GET. */
int pmudbg_query_doit(struct sk_buff *request, struct genl_info *info);
int pmudbg_query_dumpit(struct sk_buff *skb, struct netlink_callback *cb);

/* reply.c: each adds what one CPU has to say to a message, or returns an errno. */
int pmudbg_reply_cpu(struct sk_buff *skb, unsigned int cpu);
int pmudbg_reply_lbr(struct sk_buff *skb, unsigned int cpu, u64 filter);

#endif /* PMUDBG_NETLINK_H */
