// SPDX-License-Identifier: GPL-2.0
#include "core/json.h"
#include "core/prose.h"
#include "core/term.h"
#include "doctor/rules.h"
#include "doctor/verdict.h"
#include "input/assume.h"

#define TEXT_COLUMN	12

void system_from_settings(struct system *system, const struct settings *settings)
{
	system->settings = settings;
	system->sysfs_known = settings->values[SETTING_CORE_PMUS];
	system->perf_has_pmu = setting_number(settings, SETTING_CORE_PMUS, 0) > 0;
	system->perf_has_branches = setting_number(settings, SETTING_BRANCHES, 0) > 0;
	system->watchdog_on = setting_number(settings, SETTING_NMI_WATCHDOG, 0) > 0;
}

void examine_snapshot(struct findings *findings, const struct snapshot *snap,
		      enum message_kind message)
{
	struct look look = { .from_log = snap->source == SOURCE_LOG, .message = message };
	struct system system = {};
	struct cpulist cpus = {};

	if (snap->settings) {
		system_from_settings(&system, snap->settings);
		look.system = &system;
	}
	array_for_each(cpu, snap->cpus, snap->nr_cpus) {
		look_at(&look, cpu);
		rules_apply_cpu(findings, &look, NULL);
		cpulist_add(&cpus, cpu->cpu);
	}
	if (!look.from_log && look.cpu)
		examine_events(findings, snap);
	if (look.system && look.cpu)
		rules_apply(findings, SCOPE_SYSTEM, &look, NULL, &cpus);
}

static void print_repeats(const struct repeats *repeats)
{
	char *text;

	if (repeats->count > 1 && *repeats->first)
		text = xasprintf("%lu times, first at %s, last at %s", repeats->count,
				 repeats->first, repeats->last);
	else if (repeats->count > 1)
		text = xasprintf("%lu times", repeats->count);
	else if (*repeats->first)
		text = xasprintf("once, at %s", repeats->first);
	else
		return;
	print_folded(TEXT_COLUMN, "  Logged:", text);
	free(text);
}

static void print_finding(const struct finding *finding)
{
	static const enum style styles[] = { STYLE_BOLD, STYLE_WARN, STYLE_BAD };
	char *cpus = cpulist_name(&finding->cpus);

	printf("%s%s: %s%s%s", style(styles[finding->severity]), severity_name(finding->severity),
	       finding->id, style(STYLE_RESET), finding->suspected ? " (suspected)" : "");
	if (!finding->cpus_unknown)
		printf(", %s", cpus);
	putchar('\n');
	print_folded(2, "", finding->message);
	for (size_t i = 0; i < finding->nr_evidence; i++)
		print_folded(TEXT_COLUMN, i ? "" : "  Evidence:", finding->evidence[i]);
	print_repeats(&finding->repeats);
	print_folded(TEXT_COLUMN, "  Fix:", finding->fix);
	putchar('\n');
	free(cpus);
}

static bool is_partial(const struct findings *findings)
{
	return findings_find(findings, "no-module") || findings_find(findings, "not-checked");
}

static void print_text(const struct findings *findings, const struct findings *ignored)
{
	size_t errors = findings_count(findings, SEVERITY_ERROR);
	size_t warnings = findings_count(findings, SEVERITY_WARNING);

	array_for_each(finding, findings->list, findings->count)
		print_finding(finding);
	for (size_t i = 0; i < findings->nr_summary; i++)
		print_folded(TEXT_COLUMN, i ? "" : "Summary:", findings->summary[i]);
	if (findings->nr_summary)
		putchar('\n');

	if (errors + warnings)
		printf("Found %zu error%s and %zu warning%s.", errors, errors == 1 ? "" : "s",
		       warnings, warnings == 1 ? "" : "s");
	else
		printf("%sNo problem found%s.%s", style(STYLE_GOOD),
		       is_partial(findings) || is_partial(ignored) ? " in what could be checked" : "",
		       style(STYLE_RESET));
	if (ignored->count)
		printf(" Ignored %zu finding%s.", ignored->count, ignored->count == 1 ? "" : "s");
	putchar('\n');
}

static void add_finding(struct json *json, const struct finding *finding)
{
	const struct repeats *repeats = &finding->repeats;
	char *evidence = NULL;

	json_open_object(json, NULL);
	json_add_text(json, "id", finding->id);
	json_add_text(json, "severity", severity_name(finding->severity));
	json_add_bool(json, "suspected", finding->suspected);
	json_add_cpus(json, "cpus", &finding->cpus);
	if (finding->cpus_unknown)
		json_add_bool(json, "cpus_unknown", true);
	json_add_text(json, "message", finding->message);
	for (size_t i = 0; i < finding->nr_evidence; i++)
		list_append(&evidence, "; ", finding->evidence[i]);
	json_take_text(json, "evidence", evidence);
	if (repeats->count) {
		json_add_int(json, "count", (s64)repeats->count);
		json_add_text(json, "first", *repeats->first ? repeats->first : NULL);
		json_add_text(json, "last", *repeats->last ? repeats->last : NULL);
	}
	json_add_text(json, "fix", finding->fix);
	json_close(json);
}

static void add_texts(struct json *json, const char *key, char *const *texts, size_t count)
{
	json_open_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_add_text(json, NULL, texts[i]);
	json_close(json);
}

static void print_json(const struct findings *findings, const struct findings *ignored,
		       const struct snapshot *about)
{
	struct json json;

	json_begin(&json, stdout, JSON_PRETTY);
	json_open_array(&json, "findings");
	array_for_each(finding, findings->list, findings->count)
		add_finding(&json, finding);
	json_close(&json);
	json_add_int(&json, "ignored", (s64)ignored->count);
	add_texts(&json, "summary", findings->summary, findings->nr_summary);
	add_texts(&json, "assumptions", about->assumptions, about->nr_assumptions);
	json_end(&json);
}

static bool is_ignored(const struct verdict_options *options, const struct finding *finding)
{
	array_for_each(id, options->ignore, options->nr_ignore)
		if (!strcmp(*id, finding->id))
			return true;
	return false;
}

int verdict_print(struct findings *findings, const struct snapshot *about,
		  const struct verdict_options *options)
{
	struct findings ignored = {};
	int status = STATUS_OK;
	size_t kept = 0;

	findings_advise_trace(findings);
	findings_sort(findings);
	array_for_each(finding, findings->list, findings->count) {
		if (is_ignored(options, finding)) {
			*array_push(ignored.list, ignored.count) = *finding;
			continue;
		}
		if (finding->severity >= options->fail_on)
			status = STATUS_FOUND;
		findings->list[kept++] = *finding;
	}
	findings->count = kept;

	if (options->json) {
		print_json(findings, &ignored, about);
	} else {
		print_text(findings, &ignored);
		print_assumptions(about);
	}
	findings_free(&ignored);
	return status;
}

int doctor_verdict(const struct snapshot *snap)
{
	struct findings findings = {};
	int status;

	examine_snapshot(&findings, snap, MESSAGE_NONE);
	status = verdict_print(&findings, snap,
			       &(struct verdict_options){ .fail_on = SEVERITY_WARNING });
	findings_free(&findings);
	return status;
}
