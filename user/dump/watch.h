/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_DUMP_WATCH_H
#define PMUDBG_DUMP_WATCH_H

#include "core/cpulist.h"

enum dump_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_SYSRQ,
	FORMAT_MAP,
};

/*
 * Prints each change on @cpus, or with NULL on every CPU, until SIGINT or
 * SIGTERM. An @interval_ms of 0 is the default. Reports its own failure.
 */
int watch_changes(const struct cpulist *cpus, unsigned int interval_ms, enum dump_format format);

#endif /* PMUDBG_DUMP_WATCH_H */
