/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_NETLINK_H
#define PMUDBG_NETLINK_H

#include <linux/pmudbg.h>
#include <net/genetlink.h>

/* Above any one reply: the largest has 128 registers and 32 owners with long names. */
#define PMUDBG_REPLY_SIZE	(15 * 1024)

struct pmudbg_lbr;
struct pmudbg_owner;
struct pmudbg_snapshot;

extern struct genl_family pmudbg_family;

/*
 * Refuses what an admitted caller asked for, and returns @err. @attr and
 * @reason may be NULL. @reason is a constant of at most 79 characters.
 */
int pmudbg_refuse(struct netlink_ext_ack *extack, const struct nlattr *attr, int err,
		  const char *reason);

/* Answers @info with a message of at most @size bytes, which @fill fills in. */
int pmudbg_reply(struct genl_info *info, size_t size, int (*fill)(struct sk_buff *skb, void *arg),
		 void *arg);

/* Whether a PMUDBG_A_CPU_MASK names @cpu. One that is absent names all. */
static inline bool pmudbg_mask_has_cpu(const struct nlattr *mask, unsigned int cpu)
{
	return !mask || (cpu / 8 < nla_len(mask) && ((u8 *)nla_data(mask))[cpu / 8] & BIT(cpu % 8));
}

int pmudbg_netlink_init(void);
void pmudbg_netlink_exit(void);

/* query.c: PMUDBG_CMD_CPU_GET and PMUDBG_CMD_LBR_GET. */
int pmudbg_query_doit(struct sk_buff *request, struct genl_info *info);
int pmudbg_query_dumpit(struct sk_buff *skb, struct netlink_callback *cb);

/* reply.c: each adds what one CPU has to say to a message, or returns an errno. */
int pmudbg_reply_cpu(struct sk_buff *skb, unsigned int cpu);
int pmudbg_reply_lbr(struct sk_buff *skb, unsigned int cpu, u64 filter);
/* The same for what has been taken already. The second leaves the registers out. */
int pmudbg_put_snapshot(struct sk_buff *skb, unsigned int cpu, const struct pmudbg_snapshot *snap);
int pmudbg_put_branches(struct sk_buff *skb, const struct pmudbg_lbr *lbr);
/* Adds a PMUDBG_A_OWNER. @slot is -1 for an event that holds no counter. */
int pmudbg_put_owner(struct sk_buff *skb, int slot, const struct pmudbg_owner *owner);

#endif /* PMUDBG_NETLINK_H */
