// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "core/nearest.h"
#include "evsel/event.h"

static const struct {
	const char *name;
	u32 type;
	u64 config;
} generic_events[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "idle-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "idle-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS },
	{ "cgroup-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES },
};

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache-",
	[PERF_COUNT_HW_CACHE_L1I] = "L1-icache-",
	[PERF_COUNT_HW_CACHE_LL] = "LLC-",
	[PERF_COUNT_HW_CACHE_DTLB] = "dTLB-",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB-",
	[PERF_COUNT_HW_CACHE_BPU] = "branch-",
	[PERF_COUNT_HW_CACHE_NODE] = "node-",
};

/* Each operation's name for an access and for a miss. */
static const char *const operations[][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load-misses" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store-misses" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch-misses" },
};

static bool cache_event(const char *name, struct encoding *encoding)
{
	for (u64 cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t length = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], length))
			continue;
		for (u64 op = 0; op < ARRAY_SIZE(operations); op++) {
			for (u64 result = 0; result < ARRAY_SIZE(operations[0]); result++) {
				if (strcasecmp(name + length, operations[op][result]))
					continue;
				encoding->type = PERF_TYPE_HW_CACHE;
				encoding->config = cache | op << 8 | result << 16;
				return true;
			}
		}
	}
	return false;
}

static bool raw_event(const char *name, struct encoding *encoding)
{
	encoding->type = PERF_TYPE_RAW;
	return name[0] == 'r' && parse_hex(name + 1, &encoding->config);
}

bool event_name_generic(const char *name, struct encoding *encoding)
{
	*encoding = (struct encoding){};
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		if (!strcasecmp(name, generic_events[i].name)) {
			encoding->type = generic_events[i].type;
			encoding->config = generic_events[i].config;
			return true;
		}
	}
	return cache_event(name, encoding) || raw_event(name, encoding);
}

void event_offer_generic_names(struct nearest *nearest)
{
	char name[NEAREST_MAX_LENGTH];

	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		nearest_offer(nearest, generic_events[i].name);
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t op = 0; op < ARRAY_SIZE(operations); op++) {
			for (size_t result = 0; result < ARRAY_SIZE(operations[0]); result++) {
				snprintf(name, sizeof(name), "%s%s", caches[cache],
					 operations[op][result]);
				nearest_offer(nearest, name);
			}
		}
	}
}

char *event_generic_name(u32 type, u64 config)
{
	u8 cache = config, op = config >> 8, result = config >> 16;

	for (size_t i = 0; type == PERF_TYPE_HARDWARE && i < ARRAY_SIZE(generic_events); i++)
		if (generic_events[i].type == type && generic_events[i].config == (u32)config)
			return xstrdup(generic_events[i].name);

	if (type != PERF_TYPE_HW_CACHE || cache >= ARRAY_SIZE(caches) ||
	    op >= ARRAY_SIZE(operations) || result >= ARRAY_SIZE(operations[0]))
		return NULL;
	return xasprintf("%s%s", caches[cache], operations[op][result]);
}
