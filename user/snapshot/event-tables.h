/* SPDX-License-Identifier: GPL-2.0 */
/* Searching libpfm4's tables, which are made for the other direction. */
#ifndef PMUDBG_EVENT_TABLES_H
#define PMUDBG_EVENT_TABLES_H

#include "lib/pmu-info.h"

/* The bits of a selector that say what is counted, on either vendor. */
#define SELECTOR_EVENT		0xffULL
#define SELECTOR_UMASK		0xff00ULL
#define SELECTOR_AMD_EVENT_HIGH	(0xfULL << 32)
#define SELECTOR_UMASK2		(0xffULL << 40)
/* cmask, inv, any and edge, which some names imply. */
#define SELECTOR_QUALIFIERS	0xffa40000ULL

/* The low 16 bits of a selector that counts cycles. */
#define INTEL_CYCLES		0x3c
#define AMD_CYCLES		0x76

static inline u64 selector_event_bits(const struct pmudbg_pmu_info *pmu)
{
	return SELECTOR_EVENT | SELECTOR_UMASK | SELECTOR_QUALIFIERS |
	       (pmudbg_is_amd(pmu) ? SELECTOR_AMD_EVENT_HIGH : SELECTOR_UMASK2);
}

/*
 * The name that @pmu's table gives @config, a selector with those bits alone,
 * or NULL. The table goes by the model in @pmu, not by the CPU that runs this.
 * The caller frees the name. The first search starts libpfm4, which is slow.
 */
char *event_table_search(const struct pmudbg_pmu_info *pmu, u64 config);

#endif /* PMUDBG_EVENT_TABLES_H */
