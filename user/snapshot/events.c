// SPDX-License-Identifier: GPL-2.0
#include "snapshot/event-files.h"
#include "snapshot/event-tables.h"
#include "snapshot/events.h"

#define CACHE_SIZE	1021

static const char *const fixed_events[] = {
	"INSTRUCTION_RETIRED", "UNHALTED_CORE_CYCLES", "UNHALTED_REFERENCE_CYCLES", "TOPDOWN:SLOTS",
	"TOPDOWN_BAD_SPECULATION", "TOPDOWN_FE_BOUND", "TOPDOWN_RETIRING",
};

/* What every Intel model counts alike, for those that libpfm4 has no table of. */
static const struct {
	u16 config;
	const char *name;
} architectural_events[] = {
	{ 0x003c, "UNHALTED_CORE_CYCLES" },
	{ 0x00c0, "INSTRUCTION_RETIRED" },
	{ 0x013c, "UNHALTED_REFERENCE_CYCLES" },
	{ 0x4f2e, "LLC_REFERENCES" },
	{ 0x412e, "LLC_MISSES" },
	{ 0x00c4, "BRANCH_INSTRUCTIONS_RETIRED" },
	{ 0x00c5, "MISPREDICTED_BRANCH_RETIRED" },
};

static const char *architectural_name(const struct pmudbg_pmu_info *pmu, u64 config)
{
	if (pmu->kind != PMUDBG_PMU_INTEL)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(architectural_events); i++)
		if (architectural_events[i].config == (config & ~SELECTOR_QUALIFIERS))
			return architectural_events[i].name;
	return NULL;
}

/*
 * Scripts know libpfm4's names and the architectural ones from earlier releases,
 * so perf's files name only what those do not.
 */
static char *find_name(const struct pmudbg_pmu_info *pmu, u64 config, const u64 *extra)
{
	char *name = event_table_search(pmu, config);
	const char *architectural = architectural_name(pmu, config);
	struct listed_event event;

	if (name)
		return name;
	if (architectural)
		return xstrdup(architectural);
	if (listed_event_by_encoding(pmu, config, extra, &event))
		return xstrdup(event.name);
	return NULL;
}

/* Every CPU tends to count the same few events. */
const char *event_name_with_extra(const struct pmudbg_pmu_info *pmu, u64 selector, const u64 *extra)
{
	static struct entry {
		u64 model, config, extra;
		char *name;
	} cache[CACHE_SIZE];
	struct entry key = {
		.model = (u64)pmu->kind << 48 | (u64)pmudbg_core_class(pmu) << 40 |
			 (u64)pmu->family << 16 | pmu->model << 8 | pmu->stepping,
		.config = selector & selector_event_bits(pmu),
		.extra = extra ? *extra : 0,
	};
	struct entry *entry = &cache[(key.model + key.config + key.extra) % CACHE_SIZE];

	if (entry->model != key.model || entry->config != key.config || entry->extra != key.extra) {
		free(entry->name);
		*entry = key;
		entry->name = find_name(pmu, key.config, extra);
	}
	return entry->name;
}

const char *event_name(const struct pmudbg_pmu_info *pmu, u64 selector)
{
	return event_name_with_extra(pmu, selector, NULL);
}

char *event_terms(const struct pmudbg_pmu_info *pmu, u64 selector)
{
	static const struct {
		const char *name;
		u64 mask;
		bool intel_only;
	} terms[] = {
		{ "edge", BIT_ULL(18), false }, { "any", BIT_ULL(21), true },
		{ "inv", BIT_ULL(23), false }, { "cmask", GENMASK_ULL(31, 24), false },
		{ "in_tx", BIT_ULL(32), true }, { "in_tx_cp", BIT_ULL(33), true },
		{ "eq", BIT_ULL(36), true },
	};
	u64 event = selector & SELECTOR_EVENT, umask = (selector & SELECTOR_UMASK) >> 8;
	bool amd = pmudbg_is_amd(pmu);
	char text[128], *end = text;

	/* perf's event and umask terms each cover both of their fields. */
	if (amd)
		event |= (selector & SELECTOR_AMD_EVENT_HIGH) >> 24;
	else
		umask |= (selector & SELECTOR_UMASK2) >> 32;

	end += sprintf(end, "event=0x%02llx,umask=0x%02llx", event, umask);
	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		if (selector & terms[i].mask && !(amd && terms[i].intel_only))
			end += sprintf(end, ",%s=%llu", terms[i].name,
				       (selector & terms[i].mask) >> __builtin_ctzll(terms[i].mask));
	return xstrdup(text);
}

static const char *extra_term(u32 msr)
{
	switch (msr) {
	case REG_PEBS_LD_LAT:
		return "ldlat";
	case REG_PEBS_FRONTEND:
		return "frontend";
	case REG_SNOOP_RSP ... REG_SNOOP_RSP + 1:
		return "snoop_rsp";
	case REG_OMR ... REG_OMR + 3:
		return "offmodule_rsp";
	default:
		return "offcore_rsp";
	}
}

char *event_terms_with_extra(const struct pmudbg_pmu_info *pmu, u64 selector, u32 msr, u64 extra)
{
	char *terms = event_terms(pmu, selector), *all;

	if (!msr)
		return terms;
	all = xasprintf("%s,%s=0x%llx", terms, extra_term(msr), extra);
	free(terms);
	return all;
}

static const u64 *extra_value(const struct counter *counter)
{
	return counter->extra && !counter->extra->faulted ? &counter->extra->value : NULL;
}

char *counter_terms(const struct pmudbg_pmu_info *pmu, const struct counter *counter)
{
	const u64 *extra = extra_value(counter);

	if (counter->fixed || !counter->config)
		return NULL;
	/* Another event may have an idle counter's register by now. */
	if (!extra || counter_is_idle(counter))
		return event_terms(pmu, counter->config);
	return event_terms_with_extra(pmu, counter->config, counter->extra->msr, *extra);
}

const char *counter_event_name(const struct pmudbg_pmu_info *pmu, const struct counter *counter)
{
	unsigned int index = counter->slot % PMUDBG_SLOT_FIXED;

	if (counter->fixed)
		return index < ARRAY_SIZE(fixed_events) ? fixed_events[index] : NULL;
	/* perf leaves old selectors behind, and they are not worth starting libpfm4 for. */
	if (counter_is_idle(counter) || !counter->config || counter->state == COUNTER_MERGED)
		return NULL;
	return event_name_with_extra(pmu, counter->config, extra_value(counter));
}

char *counter_event(const struct pmudbg_pmu_info *pmu, const struct counter *counter)
{
	const char *name = counter_event_name(pmu, counter);

	if (name || counter->fixed)
		return xstrdup(name ?: "fixed event");
	return counter_terms(pmu, counter) ?: event_terms(pmu, 0);
}
