// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <strings.h>

#include "doctor/ids.h"

const struct finding_id finding_ids[] = {
	{ "foreign-counter",	"A counter is enabled with no perf event behind it." },
	{ "foreign-pebs",	"PEBS is enabled for a counter that has no perf event." },
	{ "foreign-write",	"Something else wrote to a counter that perf holds." },
	{ "global-disabled",	"A counter is enabled, but not in the global control." },
	{ "counter-disabled",	"A counter is off under a running perf event." },
	{ "counters-frozen",	"The global status freezes all counters." },
	{ "tsx-force-abort",	"Microcode has taken PMC3 for TSX." },
	{ "watchdog-counter",	"The NMI watchdog holds a counter." },
	{ "counters-full",	"Every general counter is in use." },
	{ "no-ring",		"A counter counts neither user nor kernel mode." },
	{ "offcore-empty",	"An off-core event's register selects nothing." },

	{ "overflow-inactive",	"A counter that is off has its overflow bit set." },
	{ "overflow-unhandled",	"A counter has overflowed and was not reloaded." },
	{ "period-too-small",	"A counter samples with a period below 32." },
	{ "irq-loop-stuck",	"The overflow interrupt's handler gave up." },
	{ "throttled",		"perf has stopped an event that interrupts too often." },
	{ "pebs-buffer-full",	"The buffer of architectural PEBS stays full." },
	{ "ibs-sampling",	"AMD's instruction-based sampling is on." },

	{ "no-lbr",		"perf has no LBR to use." },
	{ "lbr-frozen",		"The LBR stays frozen." },
	{ "foreign-lbr",	"The LBR records with no perf event behind it." },
	{ "lbr-empty",		"Samples arrive, but hold no branch." },

	{ "incidents-waiting",	"The module has caught faults that nobody has read." },
	{ "no-pmu",		"There is no PMU." },
	{ "no-driver",		"The kernel does not drive the PMU." },
	{ "unsupported-pmu",	"The counters are not architectural, and were not read." },
	{ "msr-fault",		"A PMU register faults." },
	{ "reserved-bits",	"A register has reserved bits set." },
	{ "perf-denied",	"This process may not open some perf events." },
	{ "not-counting",	"An event opens, and does not count." },
	{ "no-interrupt",	"The overflow interrupt does not arrive." },

	{ "events-unavailable",	"CPUID marks architectural events as unavailable." },
	{ "counter-overwritten", "A counter's registers do not hold what perf programmed." },
	{ "event-starved",	"An event never gets a counter." },
	{ "mediated-vpmu",	"KVM lends its guests the whole PMU, where it cannot be seen." },
	{ "watchdog-dead",	"The NMI watchdog cannot fire, so hard lockups go unseen." },
	{ "unknown-nmi",	"An NMI came that no handler claimed." },
	{ "platform-nmi",	"The chipset raised an NMI." },
	{ "slow-nmi",		"An NMI handler ran for long." },
	{ "hard-lockup",	"The watchdog reported a hard lockup." },
	{ "sample-rate-lowered", "The kernel lowered its cap on the sampling rate." },
	{ "throttling-off",	"Nothing limits the time in perf's interrupts." },
	{ "pmu-limited",	"The kernel does without a part of the PMU." },
	{ "driver-error",	"A check of perf's own has failed." },
	{ "msr-write",		"A tool, a task or a guest wrote a PMU register." },
	{ "guest-msr",		"KVM refused a guest's access to a PMU register." },
	{ "guest-pmu",		"KVM withholds a part of the PMU from a guest." },
	{ "event-unsupported",	"perf could not open or sample an event." },
	{ "event-not-counted",	"perf stat never had an event on a counter." },

	{ "active-passed",	"What --active proved." },
	{ "no-module",		"The module did not answer, so no register was read." },
	{ "not-checked",	"Something could not be looked at." },
	{}
};

const struct finding_id *finding_id_find(const char *id)
{
	for (const struct finding_id *known = finding_ids; known->id; known++)
		if (!strcasecmp(known->id, id))
			return known;
	return NULL;
}
