// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fnmatch.h>

#include "lib/branch-filter.h"
#include "core/nearest.h"
#include "probe/pmu.h"

const char *const modifier_names[MODIFIERS] = {
	[EXCLUDE_USER] = "exclude_user",
	[EXCLUDE_KERNEL] = "exclude_kernel",
	[EXCLUDE_HV] = "exclude_hv",
	[EXCLUDE_IDLE] = "exclude_idle",
	[EXCLUDE_HOST] = "exclude_host",
	[EXCLUDE_GUEST] = "exclude_guest",
};

const char *branch_filter_word(int bit)
{
	static char words[BRANCH_FILTERS][PMUDBG_BR_WORDS_MAX];

	return pmudbg_br_filter_format(BIT_ULL(bit), words[bit]);
}

size_t pmu_family_length(const char *name)
{
	size_t length = strlen(name), end = length;

	while (end && isdigit((unsigned char)name[end - 1]))
		end--;
	return end > 1 && end < length && name[end - 1] == '_' ? end - 1 : length;
}

/* As in perf, "uncore_imc" stands for all its boxes. So does "cpu" for both hybrid PMUs. */
static bool name_matches(const char *wanted, const struct sysfs_pmu *pmu)
{
	size_t family = pmu_family_length(pmu->name);

	return !fnmatch(wanted, pmu->name, FNM_CASEFOLD) ||
	       (strlen(wanted) == family && !strncasecmp(wanted, pmu->name, family)) ||
	       (pmu->core && !strcasecmp(wanted, "cpu"));
}

static bool is_named(const struct sysfs_pmu *pmu, char *const *names)
{
	for (; *names; names++)
		if (name_matches(*names, pmu))
			return true;
	return false;
}

static int require_pmu(const struct sysfs_pmus *list, const char *name)
{
	struct nearest nearest = { .typed = name };

	for (size_t i = 0; i < list->count; i++) {
		if (name_matches(name, &list->pmus[i]))
			return 0;
		nearest_offer(&nearest, list->pmus[i].name);
	}
	return fail("this machine has no PMU '%s'; 'pmudbg probe' lists those that it has%s", name,
		    nearest.hint);
}

int probe_gather(struct probe_report *report, char *const *names)
{
	*report = (struct probe_report){};
	if (sysfs_pmus_read(&report->sysfs, SYSFS_ALL_PMUS))
		return -1;
	for (size_t i = 0; names && names[i]; i++)
		if (require_pmu(&report->sysfs, names[i]))
			return -1;

	access_gather(&report->access);
	for (size_t i = 0; i < report->sysfs.count; i++) {
		const struct sysfs_pmu *pmu = &report->sysfs.pmus[i];

		if (!names || is_named(pmu, names))
			pmu_probe(array_push(report->pmus, report->count), &report->access.facts, pmu);
	}
	return 0;
}

void probe_free(struct probe_report *report)
{
	sysfs_pmus_free(&report->sysfs);
	free(report->pmus);
}

static size_t add_refusal(struct refusal *refusal, const struct attempt *attempt,
			  const char *prefix, const char *what)
{
	if (!attempt->error && attempt->outcome != OUTCOME_DENIED)
		return 0;
	snprintf(refusal->what, sizeof(refusal->what), "%s%s", prefix, what);
	refusal->attempt = attempt;
	return 1;
}

size_t probe_refusals(const struct pmu_probe *probe, struct refusal refusals[MAX_REFUSALS])
{
	size_t count = add_refusal(refusals, &probe->base, "", "event");
	char level[] = { (char)('1' + probe->max_precise), '\0' };

	for (int i = 0; i < MODIFIERS; i++)
		count += add_refusal(refusals + count, &probe->modifiers[i], "", modifier_names[i]);
	count += add_refusal(refusals + count, &probe->sampling, "", "sampling");
	count += add_refusal(refusals + count, &probe->more_precise, "precise_ip=", level);
	for (int bit = 0; bit < BRANCH_FILTERS; bit++)
		count += add_refusal(refusals + count, &probe->branches[bit], "-j ",
				     branch_filter_word(bit));
	return count;
}

char *probe_unknown_reason(const struct pmu_probe *probe)
{
	const struct attempt *base = &probe->base;

	if (base->outcome == OUTCOME_ACCEPTED)
		return NULL;
	if (probe->cpu < 0)
		return xstrdup("none of its CPUs is online");
	if (base->layer == LAYER_CAPABILITY)
		return xasprintf("no event opens: denied without %s",
				 base->needs & NEED_SYS_ADMIN ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
	if (base->outcome == OUTCOME_DENIED)
		return xasprintf("no event opens: denied by %s", layer_name(base->layer));
	return xasprintf("no event opens: %s gives %s (%s)", probe->event, errno_name(base->error),
			 strerror(base->error));
}
