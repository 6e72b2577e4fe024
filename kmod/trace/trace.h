/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of trace and catch. */
#ifndef PMUDBG_TRACE_H
#define PMUDBG_TRACE_H

#include <linux/pmudbg.h>
#include <net/genetlink.h>

/* trace.c */
extern const struct nla_policy pmudbg_trace_start_policy[PMUDBG_A_TRACE_FLAGS + 1];
int pmudbg_trace_start_doit(struct sk_buff *skb, struct genl_info *info);
/* Says in @extack why a watch did not start, and returns @err. */
int pmudbg_refuse_watch(struct netlink_ext_ack *extack, int err);

/* catch.c */
extern const struct nla_policy pmudbg_catch_start_policy[PMUDBG_A_TRIGGERS + 1];
extern const struct nla_policy pmudbg_incident_policy[PMUDBG_A_INCIDENT_ID + 1];
int pmudbg_catch_start_doit(struct sk_buff *skb, struct genl_info *info);
int pmudbg_incident_get_doit(struct sk_buff *skb, struct genl_info *info);
int pmudbg_incident_del_doit(struct sk_buff *skb, struct genl_info *info);

extern const struct file_operations pmudbg_incidents_fops;

/* Arms the triggers of the module's parameter. */
int pmudbg_catch_init(void);
void pmudbg_catch_exit(void);

#endif /* PMUDBG_TRACE_H */
