/* SPDX-License-Identifier: GPL-2.0 */
/* Owners in words. */
#ifndef PMUDBG_OWNERS_H
#define PMUDBG_OWNERS_H

#include "snapshot/snapshot.h"

/* "process", "kernel", "none" or "unknown". */
const char *owner_kind_name(u32 kind);

/* By bit of enum pmudbg_owner_flags; ends with NULL. */
extern const char *const owner_flag_names[];

bool owner_is_watchdog(const struct owner *owner);

/* "perf (pid 812)", "the NMI watchdog (watchdog_overflow_callback)", "nobody"; printable. */
char *owner_format(const struct owner *owner);

/* The same holder, whatever its period is now. */
bool owner_same(const struct owner *a, const struct owner *b);

#endif /* PMUDBG_OWNERS_H */
