// SPDX-License-Identifier: GPL-2.0
#include "evsel/event.h"

/* After linux/perf_event.h, or it brings its own copy. */
#include <perfmon/pfmlib_perf_event.h>

static int encode(const char *name, struct perf_event_attr *attr, pfm_pmu_t *pmu)
{
	pfm_perf_encode_arg_t arg = { .attr = attr, .size = sizeof(arg) };
	pfm_event_info_t info = { .size = sizeof(info) };
	int err;

	*attr = (struct perf_event_attr){ .size = sizeof(*attr) };
	err = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg) ?:
	      pfm_get_event_info(arg.idx, PFM_OS_PERF_EVENT_EXT, &info);
	*pmu = info.pmu;
	return err;
}

static void add_if_new(struct event *event, const struct perf_event_attr *attr)
{
	for (size_t i = 0; i < event->count; i++)
		if (event->encodings[i].type == attr->type)
			return;
	if (event->count < ARRAY_SIZE(event->encodings))
		event->encodings[event->count++] =
			(struct encoding){ attr->type, attr->config, attr->config1, attr->config2 };
}

/* libpfm4 answers for one PMU, and a hybrid machine's other cores may know the name too. */
static void add_other_cores(struct event *event, const char *name)
{
	pfm_pmu_t pmu, found;

	pfm_for_all_pmus(pmu) {
		pfm_pmu_info_t info = { .size = sizeof(info) };
		struct perf_event_attr attr;
		char *qualified;

		if (pfm_get_pmu_info(pmu, &info) || !info.is_present ||
		    info.type != PFM_PMU_TYPE_CORE)
			continue;
		qualified = xasprintf("%s::%s", info.name, name);
		if (!encode(qualified, &attr, &found))
			add_if_new(event, &attr);
		free(qualified);
	}
}

const char *event_name_pfm(const char *name, struct event *event, bool *any_core)
{
	struct perf_event_attr attr;
	pfm_pmu_t pmu;
	int err = pfm_initialize() ?: encode(name, &attr, &pmu);

	if (err)
		return pfm_strerror(err);

	add_if_new(event, &attr);
	event->precise = attr.precise_ip;
	event->flags = (attr.exclude_user ? PMUDBG_RECORD_F_EXCLUDE_USER : 0) |
		       (attr.exclude_kernel ? PMUDBG_RECORD_F_EXCLUDE_KERNEL : 0) |
		       (attr.exclude_host ? PMUDBG_RECORD_F_EXCLUDE_HOST : 0) |
		       (attr.pinned ? PMUDBG_RECORD_F_PINNED : 0);

	*any_core = pmu == PFM_PMU_INTEL_X86_ARCH || pmu == PFM_PMU_PERF_EVENT;
	if (!*any_core)
		add_other_cores(event, name);
	return NULL;
}
