// SPDX-License-Identifier: GPL-2.0
/* The hardware that takes samples by itself: Intel's architectural PEBS and AMD's IBS. */
#include "core/prose.h"
#include "doctor/rules.h"
#include "snapshot/ibs.h"

#define PEBS_INDEX_FULL	BIT_ULL(31)

static bool has_full_buffer(const struct look *look, const struct counter *c)
{
	const u64 *index = cpu_value(look->cpu, REG_PEBS_INDEX);

	return c->pebs && index && *index & PEBS_INDEX_FULL && !look->cpu->in_handler;
}

static void explain_full_buffer(struct finding *f, const struct look *look)
{
	say_counters(f, look, "has PEBS enabled, but gets no more records:",
		     "have PEBS enabled, but get no more records:");
	say(f, "the buffer is full. The interrupt handler should have emptied it, so either the interrupt does not arrive, or something else has written PEBS_INDEX.");
	cite_register(f, look->cpu, REG_PEBS_INDEX);
	cite_register(f, look->cpu, REG_GLOBAL_STATUS);
	cite_holders(f, look);
	advise(f, "Run 'pmudbg doctor --active' to test the interrupt, stop other users of the PMU, and open the event again.");
}

const struct check pebs_buffer_full = { .counter = has_full_buffer,
					.explain = explain_full_buffer };

static u64 find_ibs(const struct look *look)
{
	u64 units = 0;

	for (unsigned int i = 0; ibs_units[i].name; i++)
		if (ibs_state(look->cpu, &ibs_units[i]) == IBS_SAMPLING)
			units |= BIT_ULL(i);
	return units;
}

static void explain_ibs(struct finding *f, const struct look *look)
{
	char *names = NULL;

	for (unsigned int i = 0; ibs_units[i].name; i++) {
		if (!(f->mask & BIT_ULL(i)))
			continue;
		list_append(&names, " and ", ibs_units[i].name);
		cite_register(f, look->cpu, ibs_units[i].ctl);
		cite_register(f, look->cpu, ibs_units[i].ctl2);
	}
	say(f, "IBS %s sampling is on, and raises an NMI for each sample. perf uses it for precise events, and pmudbg cannot tell who else might.",
	    names);
	advise(f, "If no perf event asks for it, stop the other profiler: the kernel calls such NMIs unknown.");
	free(names);
}

const struct check ibs_sampling = { .find = find_ibs, .explain = explain_ibs };
