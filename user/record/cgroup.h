/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_RECORD_CGROUP_H
#define PMUDBG_RECORD_CGROUP_H

#include "module/socket.h"
#include "record/filter.h"

/* Gives each cgroup comparison the id of its path, or reports the path. */
int cgroups_resolve(struct filter *filter, struct nl_socket *nlsk);

#endif /* PMUDBG_RECORD_CGROUP_H */
