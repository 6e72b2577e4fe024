/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_SYSTEM_KVM_H
#define PMUDBG_SYSTEM_KVM_H

#include <stdbool.h>

/* Whether KVM hands the whole PMU to a guest while it runs, with no perf event to show for it. */
bool mediated_vpmu_is_on(void);

#endif /* PMUDBG_SYSTEM_KVM_H */
