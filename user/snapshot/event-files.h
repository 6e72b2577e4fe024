/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events as perf's own JSON files describe them. The files go by the model and
 * the core type in a struct pmudbg_pmu_info, not by the CPU that runs this.
 */
#ifndef PMUDBG_EVENT_FILES_H
#define PMUDBG_EVENT_FILES_H

#include "core/nearest.h"
#include "lib/model.h"

#define EVENT_NAME_SIZE	192

struct listed_event {
	char name[EVENT_NAME_SIZE];
	/* The selector's bits, which are perf's config. A fixed counter's event has code 0. */
	u64 config;
	/*
	 * The counters that can count it, as BIT_ULL(slot); 0 if the file does not say.
	 * Up to Skylake, a list of 0 to 3 may stand for all eight of a core with SMT off.
	 */
	u64 counters;
	/* The first register that can hold the rest of the event, or 0; and perf's config1. */
	u32 extra_msr;
	u64 extra_value;
	bool precise_only;
	bool deprecated;
	/* The classes of core that have it, as BIT(enum pmudbg_core_class). */
	u32 classes;
};

/* Any case will do for @name. */
bool listed_event_by_name(const struct pmudbg_pmu_info *pmu, const char *name,
			  struct listed_event *event);

/*
 * Finds the event that @selector counts, or else the one that it would count
 * without its cmask, inv, any and edge. @extra is the value of its extra
 * register, or NULL if that is not known.
 */
bool listed_event_by_encoding(const struct pmudbg_pmu_info *pmu, u64 selector, const u64 *extra,
			      struct listed_event *event);

/* Offers the name of each event that @pmu has. */
void listed_event_offer_names(const struct pmudbg_pmu_info *pmu, struct nearest *nearest);

/* Enough of this machine's identity for those, on the core PMU that sysfs calls @name. */
struct pmudbg_pmu_info local_pmu(const char *name);

#endif /* PMUDBG_EVENT_FILES_H */
