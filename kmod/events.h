/* SPDX-License-Identifier: GPL-2.0 */
/* The list of perf's events, over netlink and in debugfs. */
#ifndef PMUDBG_EVENTS_H
#define PMUDBG_EVENTS_H

#include <linux/fs.h>
#include <linux/pmudbg.h>
#include <net/netlink.h>

extern const struct nla_policy pmudbg_event_get_policy[PMUDBG_A_EVENT_LIMIT + 1];

int pmudbg_event_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int pmudbg_event_get_done(struct netlink_callback *cb);

extern const struct file_operations pmudbg_events_fops;

#endif /* PMUDBG_EVENTS_H */
