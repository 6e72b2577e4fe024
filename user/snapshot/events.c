// SPDX-License-Identifier: GPL-2.0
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

/* Every CPU tends to count the same few events. */
static const char *cached_search(const struct pmudbg_pmu_info *pmu, u64 config)
{
	static struct entry {
		u64 model, config;
		char *name;
	} cache[CACHE_SIZE];
	u64 model = (u64)pmu->kind << 48 | (u64)pmudbg_core_type(pmu) << 32 | pmu->family << 8 | pmu->model;
	struct entry *entry = &cache[(model + config) % CACHE_SIZE];

	if (entry->model != model || entry->config != config) {
		free(entry->name);
		*entry = (struct entry){ model, config, event_table_search(pmu, config) };
	}
	return entry->name;
}

const char *event_name(const struct pmudbg_pmu_info *pmu, u64 selector)
{
	u64 config = selector & selector_event_bits(pmu);

	return cached_search(pmu, config) ?: architectural_name(pmu, config);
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

const char *counter_event_name(const struct pmudbg_pmu_info *pmu, const struct counter *counter)
{
	unsigned int index = counter->slot % PMUDBG_SLOT_FIXED;

	if (counter->fixed)
		return index < ARRAY_SIZE(fixed_events) ? fixed_events[index] : NULL;
	/* perf leaves old selectors behind, and they are not worth starting libpfm4 for. */
	if (counter_is_idle(counter) || !counter->config || counter->state == COUNTER_MERGED)
		return NULL;
	return event_name(pmu, counter->config);
}

char *counter_event(const struct pmudbg_pmu_info *pmu, const struct counter *counter)
{
	const char *name = counter_event_name(pmu, counter);

	if (name || counter->fixed)
		return xstrdup(name ?: "fixed event");
	return event_terms(pmu, counter->config);
}
