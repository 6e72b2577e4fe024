// SPDX-License-Identifier: GPL-2.0
#include "lib/branch-filter.h"
#include "probe/pmu.h"

#define SAMPLE_PERIOD	1000000
#define MAX_PRECISE	3

/* An event and whom it watches. */
struct trial {
	const struct access_facts *facts;
	struct candidate event;
	pid_t pid;
	int cpu;
};

static struct attempt try(const struct trial *trial)
{
	return access_try(trial->facts, &trial->event.attr, trial->pid, trial->cpu,
			  trial->event.needs, NULL);
}

/*
 * Of two failures, a denial tells more than a rejection: the msr PMU denies an
 * ordinary user the kernel, and then rejects exclude_kernel. Of two denials,
 * the one that needs less has the smaller fix.
 */
static bool tells_more(const struct attempt *new, const struct attempt *old)
{
	if (old->outcome == OUTCOME_DENIED)
		return new->outcome == OUTCOME_DENIED && new->needs < old->needs;
	return new->outcome == OUTCOME_DENIED || !old->error;
}

/*
 * Tries @trial's event for this task and then CPU-wide, with ever more excluded,
 * and leaves @trial in the form that opened. *@best keeps the most telling result.
 */
static bool try_forms(struct trial *trial, bool shared, struct attempt *best)
{
	for (trial->pid = shared ? -1 : 0; trial->pid >= -1; trial->pid--) {
		for (unsigned int form = 0; form < 4; form++) {
			struct attempt attempt;

			trial->event.attr.exclude_kernel = form & 1;
			trial->event.attr.exclude_guest = form >> 1;
			attempt = try(trial);
			if (attempt.outcome == OUTCOME_ACCEPTED || tells_more(&attempt, best))
				*best = attempt;
			if (attempt.outcome == OUTCOME_ACCEPTED)
				return true;
		}
	}
	return false;
}

static bool find_base(struct pmu_probe *probe, struct trial *trial)
{
	struct candidate candidates[MAX_CANDIDATES];
	size_t count = pmu_candidates(probe->pmu, candidates);

	for (size_t i = 0; i < count; i++) {
		struct attempt best = {};
		bool opened;

		trial->event = candidates[i];
		opened = try_forms(trial, probe->pmu->shared, &best);
		if (opened || tells_more(&best, &probe->base)) {
			probe->base = best;
			probe->event = candidates[i].name;
		}
		if (opened)
			return true;
	}
	return false;
}

/* The opposite is cleared, so that what the base had to exclude does not decide the answer. */
static void set_modifier(struct perf_event_attr *attr, enum modifier modifier)
{
	switch (modifier) {
	case EXCLUDE_USER:
	case EXCLUDE_KERNEL:
		attr->exclude_user = modifier == EXCLUDE_USER;
		attr->exclude_kernel = modifier == EXCLUDE_KERNEL;
		break;
	case EXCLUDE_HOST:
	case EXCLUDE_GUEST:
		attr->exclude_host = modifier == EXCLUDE_HOST;
		attr->exclude_guest = modifier == EXCLUDE_GUEST;
		break;
	case EXCLUDE_HV:
		attr->exclude_hv = 1;
		break;
	default:
		attr->exclude_idle = 1;
	}
}

static void probe_modifiers(struct pmu_probe *probe, const struct trial *base)
{
	for (enum modifier i = 0; i < MODIFIERS; i++) {
		struct trial trial = *base;

		set_modifier(&trial.event.attr, i);
		probe->modifiers[i] = try(&trial);
		if (probe->modifiers[i].outcome == OUTCOME_ACCEPTED)
			probe->ignored |= BIT(i) & pmu_ignored_modifiers(probe->pmu);
	}
}

/*
 * EOPNOTSUPP is the PMU's last word, but EINVAL is about the event: Intel's PEBS
 * takes only some, and AMD hands them to IBS, which takes only some forms.
 */
static struct attempt try_precision(const struct sysfs_pmu *pmu, const struct trial *sampling,
				    int level)
{
	struct candidate candidates[MAX_CANDIDATES];
	size_t count = pmu_candidates(pmu, candidates);
	struct trial trial = *sampling;
	struct attempt best;

	trial.event.attr.precise_ip = level;
	best = try(&trial);
	if (best.error != EINVAL)
		return best;

	for (size_t i = 0; i < count; i++) {
		trial.event = candidates[i];
		trial.event.attr.sample_period = SAMPLE_PERIOD;
		trial.event.attr.precise_ip = level;
		if (try_forms(&trial, false, &best))
			break;
	}
	return best;
}

static void probe_precision(struct pmu_probe *probe, const struct trial *sampling)
{
	for (; probe->max_precise < MAX_PRECISE; probe->max_precise++) {
		struct attempt attempt = try_precision(probe->pmu, sampling, probe->max_precise + 1);

		if (attempt.outcome != OUTCOME_ACCEPTED) {
			probe->more_precise = attempt;
			return;
		}
	}
}

/* Each word is tried in the least privileged filter that holds it. */
static void probe_branches(struct pmu_probe *probe, const struct trial *sampling)
{
	struct trial trial = *sampling;

	sysfs_pmu_branch_event(probe->pmu, &trial.event.attr);
	trial.event.attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
	for (int bit = 0; bit < BRANCH_FILTERS; bit++) {
		u64 filter = BIT_ULL(bit);

		if (!(filter & PMUDBG_BR_FILTER_RINGS))
			filter |= PERF_SAMPLE_BRANCH_USER;
		trial.event.attr.branch_sample_type = pmudbg_br_filter_complete(filter);
		probe->branches[bit] = try(&trial);
	}
}

static void probe_sampling(struct pmu_probe *probe, const struct trial *base)
{
	const struct sysfs_table *caps = &probe->pmu->caps;
	struct trial trial = *base;

	trial.event.attr.sample_period = SAMPLE_PERIOD;
	probe->sampling = try(&trial);
	if (probe->sampling.outcome != OUTCOME_ACCEPTED)
		return;
	probe_precision(probe, &trial);
	probe_branches(probe, &trial);

	/* AMD publishes 0 too, and reaches 2 through IBS. */
	probe->precise_ignored = probe->max_precise == MAX_PRECISE &&
				 !strcmp(sysfs_table_find(caps, "max_precise") ?: "", "0");
	probe->branches_ignored = !sysfs_table_find(caps, "branches") &&
		probe->branches[PERF_SAMPLE_BRANCH_ANY_SHIFT].outcome == OUTCOME_ACCEPTED;
}

void pmu_probe(struct pmu_probe *probe, const struct access_facts *facts,
	       const struct sysfs_pmu *pmu)
{
	struct trial trial = { .facts = facts, .cpu = sysfs_pmu_usable_cpu(pmu) };

	/* Opening an event on a CPU does not take the right to run there. */
	if (trial.cpu < 0)
		trial.cpu = cpulist_next(&pmu->cpus, 0);
	*probe = (struct pmu_probe){ .pmu = pmu, .cpu = trial.cpu };
	if (trial.cpu < 0 || !find_base(probe, &trial))
		return;

	probe_modifiers(probe, &trial);
	if (pmu->core)
		probe_sampling(probe, &trial);
}
