// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/netlink.h>
#include <linux/pmudbg.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "kmod/access.h"

/* The tool of release 0.1.0 looks for "CAP_PERFMON" and "lockdown" in these messages. */
int pmudbg_permit_request(const struct sk_buff *request, struct netlink_ext_ack *extack)
{
	/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which has nothing to do with it. */
	if (!netlink_capable(request, CAP_PERFMON) && !netlink_capable(request, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG(extack, "CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace is required");
		nl_set_extack_cookie_u64(extack, PMUDBG_REFUSAL_CAPABILITY);
		return -EPERM;
	}
	if (security_locked_down(LOCKDOWN_PERF)) {
		NL_SET_ERR_MSG(extack, "kernel lockdown forbids access to the PMU");
		nl_set_extack_cookie_u64(extack, PMUDBG_REFUSAL_LOCKDOWN);
		return -EPERM;
	}
	return 0;
}

int pmudbg_permit_file(const struct file *file)
{
	if (!file_ns_capable(file, &init_user_ns, CAP_PERFMON) &&
	    !file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	return security_locked_down(LOCKDOWN_PERF);
}

int pmudbg_permit_task(void)
{
	if (!perfmon_capable())
		return -EPERM;
	return security_locked_down(LOCKDOWN_PERF);
}

/* Neither the sysctl nor its test is exported, but %pK prints zeros when they say no. */
bool pmudbg_may_see_kernel_addresses(void)
{
	char text[2 * sizeof(void *) + 1];

	scnprintf(text, sizeof(text), "%pK", text);
	return text[strspn(text, "0")];
}
