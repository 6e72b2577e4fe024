// SPDX-License-Identifier: GPL-2.0
/* The names in perf's event files, as terms for one of this machine's core PMUs. */
#include "evsel/event.h"
#include "snapshot/event-files.h"
#include "snapshot/events.h"
#include "system/sysfs.h"

static bool same_encoding(const struct listed_event *a, const struct listed_event *b)
{
	return a->config == b->config && a->extra_value == b->extra_value;
}

/*
 * A kernel that does not know a hybrid CPU has one PMU for all its cores. There an
 * event has to mean the same on each type of core, or some would count another.
 */
static int find_for_all_classes(struct pmudbg_pmu_info *cpu, const char *name,
				struct listed_event *event)
{
	const struct pmudbg_model *model = pmudbg_model(cpu);
	unsigned int classes = 0, alike = 0;
	struct listed_event other;

	for (; classes < PMUDBG_CLASSES && model->cores[classes]; classes++) {
		cpu->core_id = pmudbg_class_core_id(classes);
		if (!listed_event_by_name(cpu, name, &other))
			continue;
		if (!alike)
			*event = other;
		alike += same_encoding(event, &other);
	}
	if (alike && alike < classes)
		return fail("event '%s' differs between this CPU's core types, and this kernel drives them as one PMU; use a kernel that knows %s, or give the terms and choose CPUs of one type",
			    name, model->name);
	return alike > 0;
}

static int find_event(struct pmudbg_pmu_info *cpu, const char *name, struct listed_event *event)
{
	const struct pmudbg_model *model = pmudbg_model(cpu);

	if (!cpu->core_id && model && model->cores[PMUDBG_CLASS_ATOM])
		return find_for_all_classes(cpu, name, event);
	return listed_event_by_name(cpu, name, event);
}

int event_name_listed(const struct sysfs_pmu *core, const char *name, struct perf_event_attr *attr)
{
	struct pmudbg_pmu_info cpu = local_pmu(core->name);
	struct listed_event event = {};
	char *terms, *problem;
	int found = find_event(&cpu, name, &event);

	if (found <= 0)
		return found;

	/* By terms, since the kernel would drop in silence the bits that it does not know. */
	terms = event_terms_with_extra(&cpu, event.config, event.extra_value ? event.extra_msr : 0,
				       event.extra_value);
	problem = sysfs_pmu_encode(core, terms, attr);
	if (problem)
		found = fail("event '%s' is %s, which this kernel cannot program: %s", name, terms,
			     problem);
	free(problem);
	free(terms);
	return found;
}
