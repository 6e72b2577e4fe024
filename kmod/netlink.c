// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: its commands, and what each accepts. */
#include <linux/module.h>
#include <linux/pmudbg.h>

#include "kmod/netlink.h"
#include "kmod/record/record.h"

static const struct nla_policy cpu_get_policy[] = {
	[PMUDBG_A_CPU]		 = NLA_POLICY_MAX(NLA_U32, PMUDBG_MAX_CPUS - 1),
	[PMUDBG_A_CPU_MASK]	 = { .type = NLA_BINARY, .len = PMUDBG_MAX_CPUS / 8 },
};

static const struct nla_policy lbr_get_policy[] = {
	[PMUDBG_A_CPU]		 = NLA_POLICY_MAX(NLA_U32, PMUDBG_MAX_CPUS - 1),
	[PMUDBG_A_CPU_MASK]	 = { .type = NLA_BINARY, .len = PMUDBG_MAX_CPUS / 8 },
	[PMUDBG_A_BRANCH_FILTER] = { .type = NLA_U64 },
};

/*
 * No genl flag asks for CAP_PERFMON. So every doit begins with
 * pmudbg_check_request(), and so does a dump's first dumpit.
 */
static const struct genl_ops ops[] = {
	{
		.cmd		= PMUDBG_CMD_CPU_GET,
		.policy		= cpu_get_policy,
		.maxattr	= ARRAY_SIZE(cpu_get_policy) - 1,
		.doit		= pmudbg_query_doit,
		.start		= pmudbg_query_start,
		.dumpit		= pmudbg_query_dumpit,
	}, {
		.cmd		= PMUDBG_CMD_LBR_GET,
		.policy		= lbr_get_policy,
		.maxattr	= ARRAY_SIZE(lbr_get_policy) - 1,
		.doit		= pmudbg_query_doit,
		.start		= pmudbg_query_start,
		.dumpit		= pmudbg_query_dumpit,
	}, {
		.cmd		= PMUDBG_CMD_RECORD_START,
		.policy		= pmudbg_record_start_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_record_start_policy) - 1,
		.doit		= pmudbg_record_start_doit,
	}, {
		.cmd		= PMUDBG_CMD_RECORD_GET,
		.policy		= pmudbg_record_session_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_record_session_policy) - 1,
		.doit		= pmudbg_record_status_doit,
	}, {
		.cmd		= PMUDBG_CMD_RECORD_STOP,
		.policy		= pmudbg_record_session_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_record_session_policy) - 1,
		.doit		= pmudbg_record_status_doit,
	}, {
		.cmd		= PMUDBG_CMD_CGROUP_GET,
		.policy		= pmudbg_cgroup_policy,
		.maxattr	= ARRAY_SIZE(pmudbg_cgroup_policy) - 1,
		.doit		= pmudbg_cgroup_get_doit,
	},
};

struct genl_family pmudbg_family __ro_after_init = {
	.name		= PMUDBG_GENL_NAME,
	.version	= PMUDBG_GENL_VERSION,
	.module		= THIS_MODULE,
	.ops		= ops,
	.n_ops		= ARRAY_SIZE(ops),
	.parallel_ops	= true,
	/* The capability counts in the initial user namespace, whatever the network's. */
	.netnsok	= true,
};

MODULE_ALIAS_GENL_FAMILY(PMUDBG_GENL_NAME);
