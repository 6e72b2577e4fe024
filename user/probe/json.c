// SPDX-License-Identifier: GPL-2.0
#include "core/json.h"
#include "probe/print.h"
#include "system/kvm.h"

static void add_attempt(struct json *json, const struct access_facts *facts,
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

/* Leaves the object open. */
static void open_access(struct json *json, const char *key, const struct access *access,
			const struct attempt *attempt)
{
	json_open_object(json, key);
	json_add_bool(json, "allowed", attempt->outcome == OUTCOME_ACCEPTED);
	add_attempt(json, &access->facts, attempt);
}

static void add_access(struct json *json, const char *key, const struct access *access,
		       const struct attempt *attempt)
{
	open_access(json, key, access, attempt);
	json_close(json);
}

static void start_report(struct json *json, const struct access *access)
{
	json_begin(json, stdout, JSON_PRETTY);
	open_access(json, "cpu_wide", access, &access->cpu_wide);
	json_add_int(json, "cpu", access->cpu);
	json_close(json);
}

static void add_int_if(struct json *json, const char *key, bool known, int value)
{
	if (known)
		json_add_int(json, key, value);
	else
		json_add_null(json, key);
}

static void add_facts(struct json *json, const struct access_facts *facts)
{
	json_open_object(json, "security");
	add_int_if(json, "perf_event_paranoid", facts->paranoid_known, facts->paranoid);
	json_add_bool(json, "cap_perfmon", facts->cap_perfmon);
	json_add_bool(json, "cap_sys_admin", facts->cap_sys_admin);
	json_add_bool(json, "user_namespace", facts->user_namespace);
	json_add_bool(json, "seccomp", facts->seccomp);
	json_add_text(json, "lockdown", lockdown_name(facts->lockdown));
	json_close(json);
}

static void add_sampling(struct json *json, const struct pmu_probe *probe)
{
	json_add_text(json, "sampling", outcome_name(probe->sampling.outcome));
	add_int_if(json, "max_precise_ip", probe->sampling.outcome == OUTCOME_ACCEPTED,
		   probe->max_precise);
	json_open_object(json, "branch_filters");
	for (int bit = 0; bit < BRANCH_FILTERS; bit++)
		json_add_text(json, branch_filter_word(bit),
			      outcome_name(probe->branches[bit].outcome));
	json_close(json);
}

static void add_refusals(struct json *json, const struct access_facts *facts,
			 const struct pmu_probe *probe)
{
	struct refusal refusals[MAX_REFUSALS];
	size_t count = probe_refusals(probe, refusals);

	json_open_array(json, "refusals");
	for (size_t i = 0; i < count; i++) {
		json_open_object(json, NULL);
		json_add_text(json, "what", refusals[i].what);
		add_attempt(json, facts, refusals[i].attempt);
		json_close(json);
	}
	json_close(json);
}

static void add_pmu(struct json *json, const struct access_facts *facts,
		    const struct pmu_probe *probe)
{
	json_open_object(json, NULL);
	json_add_text(json, "name", probe->pmu->name);
	json_add_int(json, "type", probe->pmu->type);
	json_add_bool(json, "core", probe->pmu->core);
	json_add_cpus(json, "cpus", &probe->pmu->cpus);
	json_add_text(json, "event", probe->base.outcome == OUTCOME_ACCEPTED ? probe->event : NULL);
	json_take_text(json, "reason", probe_unknown_reason(probe));

	for (int i = 0; i < MODIFIERS; i++)
		json_add_text(json, modifier_names[i], outcome_name(probe->modifiers[i].outcome));
	json_open_array(json, "ignored");
	for (int i = 0; i < MODIFIERS; i++)
		if (probe->ignored & BIT(i))
			json_add_text(json, NULL, modifier_names[i]);
	if (probe->precise_ignored)
		json_add_text(json, NULL, "precise_ip");
	if (probe->branches_ignored)
		json_add_text(json, NULL, "branch_filters");
	json_close(json);

	if (probe->pmu->core)
		add_sampling(json, probe);
	add_refusals(json, facts, probe);
	json_close(json);
}

void probe_print_json(const struct probe_report *report)
{
	const struct access *access = &report->access;
	struct json json;

	start_report(&json, access);
	add_access(&json, "per_task", access, &access->per_task);
	add_access(&json, "kernel", access, &access->kernel);
	add_access(&json, "registers", access, &access->registers);
	add_facts(&json, &access->facts);
	json_add_bool(&json, "mediated_vpmu", mediated_vpmu_is_on());
	json_open_array(&json, "pmus");
	for (size_t i = 0; i < report->count; i++)
		add_pmu(&json, &access->facts, &report->pmus[i]);
	json_close(&json);
	json_end(&json);
}

void probe_print_cpu_wide_json(const struct access *access)
{
	struct json json;

	start_report(&json, access);
	json_end(&json);
}
