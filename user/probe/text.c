// SPDX-License-Identifier: GPL-2.0
#include "core/prose.h"
#include "core/term.h"
#include "probe/print.h"
#include "system/kvm.h"

#define INDENT		22
#define DENIAL_INDENT	8
#define FILTERS_LABEL	"  branch filters (-j)"

static void print_and_free(int indent, const char *label, char *text)
{
	print_folded(indent, label, text);
	free(text);
}

static char *describe(const struct attempt *attempt, const char *accepted)
{
	const char *error = attempt->error ? errno_name(attempt->error) : "SIGSYS";

	if (attempt->outcome == OUTCOME_ACCEPTED)
		return xstrdup(accepted);
	if (attempt->outcome == OUTCOME_DENIED)
		return xasprintf("denied by %s (%s)", layer_name(attempt->layer), error);
	if (attempt->error == ENOSYS)
		return xstrdup("rejected (ENOSYS): the kernel lacks CONFIG_PERF_EVENTS");
	return xasprintf("%s (%s)", outcome_name(attempt->outcome), error);
}

static void print_facts(const struct access_facts *facts)
{
	char *text = facts->paranoid_known ? xasprintf("perf_event_paranoid %d", facts->paranoid) :
					     xstrdup("perf_event_paranoid unknown");

	if (facts->cap_sys_admin || facts->cap_perfmon)
		list_append(&text, ", ", facts->cap_sys_admin ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
	if (facts->user_namespace)
		list_append(&text, ", ", "in a user namespace");
	if (facts->seccomp)
		list_append(&text, ", ", "under seccomp");
	if (facts->lockdown > LOCKDOWN_NONE) {
		list_append(&text, ", ", "lockdown");
		list_append(&text, " ", lockdown_name(facts->lockdown));
	}
	print_and_free(INDENT, "This process", text);
}

static void print_access(const struct access *access)
{
	print_facts(&access->facts);
	print_and_free(INDENT, "Per-task profiling", describe(&access->per_task, "allowed"));
	print_and_free(INDENT, "Kernel profiling", describe(&access->kernel, "allowed"));
	print_and_free(INDENT, "CPU-wide tracing", describe(&access->cpu_wide, "allowed"));
	print_and_free(INDENT, "Sampled registers", describe(&access->registers, "allowed"));
}

/* One line for each answer, with the words that got it. */
static void print_branch_filters(const struct pmu_probe *probe)
{
	const char *label = FILTERS_LABEL;
	bool done[BRANCH_FILTERS] = {};

	for (int first = 0; first < BRANCH_FILTERS; first++) {
		/* Starting from "any" puts the main answer first. */
		int lead = (first + PERF_SAMPLE_BRANCH_ANY_SHIFT) % BRANCH_FILTERS;
		const char *separator = ": ";
		char *text;

		if (done[lead])
			continue;
		text = describe(&probe->branches[lead], "accepted");
		for (int bit = 0; bit < BRANCH_FILTERS; bit++) {
			if (!attempts_alike(&probe->branches[bit], &probe->branches[lead]))
				continue;
			list_append(&text, separator, branch_filter_word(bit));
			separator = " ";
			done[bit] = true;
		}
		print_and_free(INDENT, label, text);
		label = "";
	}
}

static void print_core(const struct pmu_probe *probe)
{
	char *text, *more;

	putchar('\n');
	put_printable(probe->pmu->name, stdout);
	puts(":");
	print_and_free(INDENT, "  sampling", describe(&probe->sampling, "accepted"));
	if (probe->sampling.outcome != OUTCOME_ACCEPTED)
		return;

	more = probe->more_precise.error ? describe(&probe->more_precise, "") : NULL;
	text = more ? xasprintf("%d; %d is %s", probe->max_precise, probe->max_precise + 1, more) :
		      xasprintf("%d", probe->max_precise);
	if (probe->precise_ignored)
		list_append(&text, ", ", "but ignored: the driver has no precise sampling");
	print_and_free(INDENT, "  highest precise_ip", text);
	free(more);

	if (probe->branches_ignored)
		print_folded(INDENT, FILTERS_LABEL, "accepted, but ignored: the driver has no branch stack");
	else
		print_branch_filters(probe);
}

/* The distinct denials so far. There are few, however many PMUs there are. */
struct explained {
	struct explanation {
		char *cause, *fix;
	} *list;
	size_t count;
};

static void explain_once(struct explained *done, const struct access_facts *facts,
			 const struct attempt *attempt)
{
	struct explanation new;

	if (attempt->outcome != OUTCOME_DENIED)
		return;
	new = (struct explanation){ denial_cause(facts, attempt), denial_fix(facts, attempt) };
	for (size_t i = 0; i < done->count; i++) {
		if (!strcmp(done->list[i].cause, new.cause) && !strcmp(done->list[i].fix, new.fix)) {
			free(new.cause);
			free(new.fix);
			return;
		}
	}
	if (!done->count || strcmp(done->list[done->count - 1].cause, new.cause) != 0) {
		putchar('\n');
		print_folded(DENIAL_INDENT, "Denied", new.cause);
	}
	print_folded(DENIAL_INDENT, "Fix", new.fix);
	*array_push(done->list, done->count) = new;
}

static void print_denials(const struct probe_report *report)
{
	const struct access *access = &report->access;
	struct explained done = {};

	explain_once(&done, &access->facts, &access->per_task);
	explain_once(&done, &access->facts, &access->kernel);
	explain_once(&done, &access->facts, &access->cpu_wide);
	explain_once(&done, &access->facts, &access->registers);
	for (size_t i = 0; i < report->count; i++) {
		struct refusal refusals[MAX_REFUSALS];
		size_t count = probe_refusals(&report->pmus[i], refusals);

		for (size_t j = 0; j < count; j++)
			explain_once(&done, &access->facts, refusals[j].attempt);
	}
	for (size_t i = 0; i < done.count; i++) {
		free(done.list[i].cause);
		free(done.list[i].fix);
	}
	free(done.list);
}

static bool has_core_pmu(const struct sysfs_pmus *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->pmus[i].core)
			return true;
	return false;
}

void probe_print_text(const struct probe_report *report)
{
	print_access(&report->access);
	if (report->count) {
		putchar('\n');
		probe_print_matrix(report);
	}
	for (size_t i = 0; i < report->count; i++)
		if (report->pmus[i].pmu->core && report->pmus[i].base.outcome == OUTCOME_ACCEPTED)
			print_core(&report->pmus[i]);
	if (!has_core_pmu(&report->sysfs))
		puts("\nThere is no core PMU, so no hardware event opens; 'pmudbg doctor' says why.");
	print_denials(report);
	if (mediated_vpmu_is_on())
		puts("\nKVM's mediated vPMU is on. While a guest uses it, the core PMU refuses with\n"
		     "EOPNOTSUPP every event that lacks exclude_guest. While such an event is open,\n"
		     "that guest cannot start: its first vCPU gets EBUSY.");
}

void probe_print_cpu_wide_text(const struct access *access)
{
	print_and_free(INDENT, "CPU-wide tracing", describe(&access->cpu_wide, "allowed"));
	if (access->cpu_wide.outcome != OUTCOME_DENIED)
		return;
	print_and_free(INDENT, "Cause", denial_cause(&access->facts, &access->cpu_wide));
	print_and_free(INDENT, "Fix", denial_fix(&access->facts, &access->cpu_wide));
}
