// SPDX-License-Identifier: GPL-2.0
/* What the running kernel allows, what could not be looked at, and what --active measured. */
#include "doctor/rules.h"

static u64 find_no_driver(const struct look *look)
{
	return look->system->sysfs_known && !look->system->perf_has_pmu &&
	       look->cpu->pmu.kind != PMUDBG_PMU_NONE;
}

static void explain_no_driver(struct finding *f, const struct look *look)
{
	char title[PMUDBG_TITLE_SIZE];

	pmudbg_pmu_title(&look->cpu->pmu, title, sizeof(title));
	say(f, "CPUID shows a PMU, but the kernel does not drive it, so perf has no hardware events. Either it does not know this CPU, or the counters failed its test at boot.");
	cite(f, "CPUID shows %s", title);
	cite(f, "there is no core PMU in " SYSFS_PMU_DIR);
	advise(f, "The \"Performance Events:\" line of the boot log tells which: dmesg | pmudbg doctor -. Try a newer kernel or, in a virtual machine, turn the virtual PMU on.");
}

const struct check no_driver = { .find = find_no_driver, .explain = explain_no_driver };

static const struct attempt *first_denial(const struct access *access)
{
	const struct attempt *const attempts[] = { &access->per_task, &access->kernel,
						   &access->cpu_wide };

	for (size_t i = 0; i < ARRAY_SIZE(attempts); i++)
		if (attempts[i]->outcome == OUTCOME_DENIED)
			return attempts[i];
	return NULL;
}

static u64 find_denied(const struct look *look)
{
	return first_denial(&look->system->access) != NULL;
}

static void explain_denied(struct finding *f, const struct look *look)
{
	const struct access *access = &look->system->access;
	const struct attempt *denial = first_denial(access);
	char *cause = denial_cause(&access->facts, denial);
	char *fix = denial_fix(&access->facts, denial);

	/* Keeping users to their own tasks is a policy, not a fault. */
	if (denial != &access->per_task)
		f->severity = SEVERITY_INFO;
	say(f, "This process may not open %s: %s.", denial == &access->per_task ? "any perf event" :
	    denial == &access->kernel ? "events that count the kernel" : "CPU-wide events", cause);
	cite(f, "perf_event_open is denied by %s", layer_name(denial->layer));
	advise(f, "To allow it, %s. 'pmudbg probe' has the details.", fix);
	free(cause);
	free(fix);
}

const struct check perf_denied = { .find = find_denied, .explain = explain_denied };

static u64 find_watchdog_on(const struct look *look)
{
	return look->system->module_problem && look->system->perf_has_pmu &&
	       look->system->watchdog_on;
}

static void explain_watchdog_on(struct finding *f, const struct look *look)
{
	f->suspected = true;
	say(f, "The NMI watchdog is on, and usually holds one counter on each CPU. An event group that needs every counter then does not fit.");
	cite(f, "kernel.nmi_watchdog = %d", look->system->watchdog_on);
	advise(f, WATCHDOG_ADVICE);
}

const struct check watchdog_on = { .find = find_watchdog_on, .explain = explain_watchdog_on };

static u64 find_no_module(const struct look *look)
{
	return look->system->module_problem != NULL;
}

static void explain_no_module(struct finding *f, const struct look *look)
{
	say(f, "Without the pmudbg module, the registers, the counters' owners and the state of the LBR could not be looked at. Only sysfs and permissions were checked.");
	cite(f, "the module did not answer");
	advise(f, "%s", look->system->module_problem);
}

const struct check no_module = { .find = find_no_module, .explain = explain_no_module };

static u64 find_no_owners(const struct look *look)
{
	return !look->from_log && look->cpu->nr_regs && !look->cpu->owners_known;
}

static void explain_no_owners(struct finding *f, const struct look *look)
{
	say(f, "The counters' owners could not be looked at, because the module does not know how this kernel keeps its perf events.");
	cite(f, "CPU %u has no known owner", look->cpu->cpu);
	advise(f, "Use a newer pmudbg. Meanwhile SysRq-p shows which counters are perf's: echo p > /proc/sysrq-trigger; dmesg | pmudbg doctor -");
}

const struct check no_owners = { .find = find_no_owners, .explain = explain_no_owners };

static u64 find_incomplete(const struct look *look)
{
	return look->cpu->incomplete;
}

static void explain_incomplete(struct finding *f, const struct look *look)
{
	say(f, "The dump lacks some of its lines. Those registers are not known, and were not checked.");
	cite(f, "CPU %u has %zu registers", look->cpu->cpu, look->cpu->nr_regs);
	advise(f, "Give every line that starts with CPU#, from the first to the last.");
}

const struct check incomplete_dump = { .find = find_incomplete, .explain = explain_incomplete };

enum { COUNTING, INTERRUPT, BRANCHES, TESTS };

static const struct active_check *test_of(const struct look *look, int test)
{
	return test == COUNTING ? &look->active->counting :
	       test == INTERRUPT ? &look->active->interrupt : &look->active->lbr;
}

static u64 tests_with(const struct look *look, enum active_result result)
{
	u64 tests = 0;

	for (int test = 0; test < TESTS; test++)
		if (test_of(look, test)->result == result)
			tests |= BIT(test);
	return tests;
}

static void cite_tests(struct finding *f, const struct look *look)
{
	const struct active_pmu *run = look->active;

	if (f->mask & BIT(COUNTING))
		cite(f, "CPU %d %s read %llu over a loop of %llu", run->cpu, run->counting.event,
		     run->counting.count, run->counting.expected);
	if (f->mask & BIT(INTERRUPT))
		cite(f, "CPU %d %s read %llu with a period of %llu; samples: %llu", run->cpu,
		     run->interrupt.event, run->interrupt.count, run->interrupt.expected,
		     run->interrupt.samples);
	if (f->mask & BIT(BRANCHES))
		cite(f, "CPU %d samples with a branch stack: %llu; most branches in one: %llu",
		     run->cpu, run->lbr.samples, run->lbr.branches);
}

static void explain_failure(struct finding *f, const struct look *look)
{
	static const struct {
		const char *what, *fix;
	} texts[] = {
		[COUNTING] = { "The counters do not advance as they should",
			"A hypervisor that offers a PMU without emulating it does this: turn the virtual PMU on (QEMU: -accel kvm -cpu host,pmu=on), and stop profilers on the host that pin the counters." },
		[INTERRUPT] = { "Sampling does not work",
			"Update the hypervisor, or check that the local APIC is on. Counting still works, and so does sampling with -e cpu-clock." },
		[BRANCHES] = { "The LBR does not fill",
			"In a guest, stop the host's own branch recording, which takes the LBR. On bare metal, look for a debugger or firmware that has frozen it." },
	};
	int test = __builtin_ctzll(f->mask);

	say(f, "%s on PMU %s: %s.", texts[test].what, look->active->pmu->name,
	    test_of(look, test)->reason);
	cite_tests(f, look);
	advise(f, "%s", texts[test].fix);
}

static u64 find_not_counting(const struct look *look)
{
	return tests_with(look, ACTIVE_FAILED) & BIT(COUNTING);
}

static u64 find_no_interrupt(const struct look *look)
{
	return tests_with(look, ACTIVE_FAILED) & BIT(INTERRUPT);
}

static u64 find_lbr_empty(const struct look *look)
{
	return tests_with(look, ACTIVE_FAILED) & BIT(BRANCHES);
}

const struct check not_counting = { .find = find_not_counting, .explain = explain_failure };
const struct check no_interrupt = { .find = find_no_interrupt, .explain = explain_failure };
const struct check lbr_empty = { .find = find_lbr_empty, .explain = explain_failure };

static u64 find_passed(const struct look *look)
{
	return tests_with(look, ACTIVE_PASSED);
}

static void explain_passed(struct finding *f, const struct look *look)
{
	static const char *const texts[] = {
		"Counters advance on a known loop.",
		"The overflow interrupt arrives.",
		"The LBR fills.",
	};

	say(f, "PMU %s was tested.", look->active->pmu->name);
	for (int test = 0; test < TESTS; test++)
		if (f->mask & BIT(test))
			say(f, "%s", texts[test]);
	cite_tests(f, look);
	advise(f, "Nothing needs doing.");
}

const struct check active_passed = { .find = find_passed, .explain = explain_passed };

/* A failure is why the tests after it were skipped, and is reported by itself. */
static u64 find_skipped(const struct look *look)
{
	return tests_with(look, ACTIVE_FAILED) ? 0 : tests_with(look, ACTIVE_SKIPPED);
}

static void explain_skipped(struct finding *f, const struct look *look)
{
	static const char *const names[] = { "Counting", "The overflow interrupt", "The LBR" };

	for (int test = 0; test < TESTS; test++) {
		const struct active_check *check = test_of(look, test);

		if (!(f->mask & BIT(test)))
			continue;
		say(f, "%s could not be tested on PMU %s.", names[test], look->active->pmu->name);
		cite(f, "%s: %s%s%s", names[test], check->reason, check->open.error ? ": " : "",
		     check->open.error ? errno_name(check->open.error) : "");
	}
	advise(f, "'pmudbg probe' shows what opens, and 'pmudbg dump' who holds the counters.");
}

const struct check active_skipped = { .find = find_skipped, .explain = explain_skipped };
