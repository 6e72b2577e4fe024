/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of sampling. */
#ifndef PMUDBG_RECORD_H
#define PMUDBG_RECORD_H

#include <linux/pmudbg.h>
#include <net/genetlink.h>

extern const struct nla_policy pmudbg_record_start_policy[PMUDBG_A_BUFFER_PAGES + 1];
extern const struct nla_policy pmudbg_cgroup_policy[PMUDBG_A_CGROUP_PATH + 1];

int pmudbg_record_start_doit(struct sk_buff *skb, struct genl_info *info);
int pmudbg_cgroup_get_doit(struct sk_buff *skb, struct genl_info *info);

int pmudbg_record_init(void);
void pmudbg_record_exit(void);

#endif /* PMUDBG_RECORD_H */
