/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_LBR_VIEW_H
#define PMUDBG_LBR_VIEW_H

#include "module/query.h"

/* The stacks, which the module has filtered with @filter. */
void print_stacks(const struct lbr_stacks *all, u64 filter, bool json);
void summarize_stacks(const struct lbr_stacks *all, u64 filter, bool json);

/* What each kind of LBR among @all would do with @filter. */
void explain_filter(const struct lbr_stacks *all, u64 filter, bool json);

#endif /* PMUDBG_LBR_VIEW_H */
