/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_PROBE_PRINT_H
#define PMUDBG_PROBE_PRINT_H

#include "probe/report.h"

void probe_print_text(const struct probe_report *report);
void probe_print_json(const struct probe_report *report);

/* The answer of --cpu-wide. */
void probe_print_cpu_wide_text(const struct access *access);
void probe_print_cpu_wide_json(const struct access *access);

/* The table of PMUs and modifiers, with its legend. */
void probe_print_matrix(const struct probe_report *report);

#endif /* PMUDBG_PROBE_PRINT_H */
