// SPDX-License-Identifier: GPL-2.0
#include "core/json.h"
#include "probe/print.h"

static void add_attempt(struct json_object *json, const struct access_facts *facts,
			const struct attempt *attempt)
{
	json_add_text(json, "result", outcome_name(attempt->outcome));
	json_add_text(json, "errno", attempt->error ? errno_name(attempt->error) : NULL);
	if (attempt->outcome != OUTCOME_DENIED)
		return;
	json_add_text(json, "layer", layer_name(attempt->layer));
	json_take_text(json, "cause", denial_cause(facts, attempt));
	json_take_text(json, "fix", denial_fix(facts, attempt));
}

static struct json_object *add_access(struct json_object *root, const char *key,
				      const struct access *access, const struct attempt *attempt)
{
	struct json_object *json = json_add_object(root, key);

	json_add_bool(json, "allowed", attempt->outcome == OUTCOME_ACCEPTED);
	add_attempt(json, &access->facts, attempt);
	return json;
}

static struct json_object *start_report(const struct access *access)
{
	struct json_object *root = must(json_object_new_object());

	json_add_int(add_access(root, "cpu_wide", access, &access->cpu_wide), "cpu", access->cpu);
	return root;
}

static void add_int_if(struct json_object *json, const char *key, bool known, int value)
{
	if (known)
		json_add_int(json, key, value);
	else
		json_add(json, key, NULL);
}

static void add_facts(struct json_object *json, const struct access_facts *facts)
{
	add_int_if(json, "perf_event_paranoid", facts->paranoid_known, facts->paranoid);
	json_add_bool(json, "cap_perfmon", facts->cap_perfmon);
	json_add_bool(json, "cap_sys_admin", facts->cap_sys_admin);
	json_add_bool(json, "user_namespace", facts->user_namespace);
	json_add_bool(json, "seccomp", facts->seccomp);
	json_add_text(json, "lockdown", lockdown_name(facts->lockdown));
}

static void add_sampling(struct json_object *json, const struct pmu_probe *probe)
{
	struct json_object *filters;

	json_add_text(json, "sampling", outcome_name(probe->sampling.outcome));
	add_int_if(json, "max_precise_ip", probe->sampling.outcome == OUTCOME_ACCEPTED,
		   probe->max_precise);
	filters = json_add_object(json, "branch_filters");
	for (int bit = 0; bit < BRANCH_FILTERS; bit++)
		json_add_text(filters, branch_filter_word(bit),
			      outcome_name(probe->branches[bit].outcome));
}

static void add_refusals(struct json_object *array, const struct access_facts *facts,
			 const struct pmu_probe *probe)
{
	struct refusal refusals[MAX_REFUSALS];
	size_t count = probe_refusals(probe, refusals);

	for (size_t i = 0; i < count; i++) {
		struct json_object *json = json_add_object(array, NULL);

		json_add_text(json, "what", refusals[i].what);
		add_attempt(json, facts, refusals[i].attempt);
	}
}

static void add_pmu(struct json_object *json, const struct access_facts *facts,
		    const struct pmu_probe *probe)
{
	struct json_object *array;

	json_add_text(json, "name", probe->pmu->name);
	json_add_int(json, "type", probe->pmu->type);
	json_add_bool(json, "core", probe->pmu->core);
	json_add_cpus(json, "cpus", &probe->pmu->cpus);
	json_add_text(json, "event", probe->base.outcome == OUTCOME_ACCEPTED ? probe->event : NULL);
	json_take_text(json, "reason", probe_unknown_reason(probe));

	for (int i = 0; i < MODIFIERS; i++)
		json_add_text(json, modifier_names[i], outcome_name(probe->modifiers[i].outcome));
	array = json_add_array(json, "ignored");
	for (int i = 0; i < MODIFIERS; i++)
		if (probe->ignored & BIT(i))
			json_add_text(array, NULL, modifier_names[i]);
	if (probe->precise_ignored)
		json_add_text(array, NULL, "precise_ip");
	if (probe->branches_ignored)
		json_add_text(array, NULL, "branch_filters");

	if (probe->pmu->core)
		add_sampling(json, probe);
	add_refusals(json_add_array(json, "refusals"), facts, probe);
}

void probe_print_json(const struct probe_report *report)
{
	const struct access *access = &report->access;
	struct json_object *root = start_report(access), *pmus;

	add_access(root, "per_task", access, &access->per_task);
	add_access(root, "kernel", access, &access->kernel);
	add_access(root, "registers", access, &access->registers);
	add_facts(json_add_object(root, "security"), &access->facts);
	pmus = json_add_array(root, "pmus");
	for (size_t i = 0; i < report->count; i++)
		add_pmu(json_add_object(pmus, NULL), &access->facts, &report->pmus[i]);
	json_print(root, stdout);
}

void probe_print_cpu_wide_json(const struct access *access)
{
	json_print(start_report(access), stdout);
}
