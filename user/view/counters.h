/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_VIEW_COUNTER_H
#define PMUDBG_VIEW_COUNTER_H

#include "view/fold.h"

/* The counters and the LBR of CPUs that are configured alike. Returns whether it printed any. */
bool view_counters(const struct group *group, bool idle_too);

#endif /* PMUDBG_VIEW_COUNTER_H */
