// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "commands.h"
#include "core/json.h"
#include "core/prose.h"
#include "core/term.h"
#include "doctor/live.h"
#include "doctor/rules.h"
#include "input/assume.h"
#include "input/input.h"

#define TEXT_COLUMN	12

enum { OPT_ACTIVE = CLI_LONG };

static const struct cli_option options[] = {
	{ OPT_ACTIVE, "active", NULL, "also run events, to prove that they work" },
	MODEL_OPTION,
	{}
};

static void print_finding(const struct finding *finding)
{
	static const enum style styles[] = { STYLE_BOLD, STYLE_WARN, STYLE_BAD };
	char *cpus = cpulist_name(&finding->cpus);

	printf("%s%s: %s%s%s, %s\n", style(styles[finding->severity]),
	       severity_name(finding->severity), finding->id, style(STYLE_RESET),
	       finding->suspected ? " (suspected)" : "", cpus);
	print_folded(2, "", finding->message);
	for (size_t i = 0; i < finding->nr_evidence; i++)
		print_folded(TEXT_COLUMN, i ? "" : "  Evidence:", finding->evidence[i]);
	print_folded(TEXT_COLUMN, "  Fix:", finding->fix);
	putchar('\n');
	free(cpus);
}

static void print_text(const struct findings *findings, const struct snapshot *about)
{
	size_t errors = findings_count(findings, SEVERITY_ERROR);
	size_t warnings = findings_count(findings, SEVERITY_WARNING);
	bool partial = false;

	for (size_t i = 0; i < findings->count; i++) {
		print_finding(&findings->list[i]);
		partial |= !strcmp(findings->list[i].id, "no-module") ||
			   !strcmp(findings->list[i].id, "not-checked");
	}
	if (errors + warnings)
		printf("Found %zu error%s and %zu warning%s.\n", errors, errors == 1 ? "" : "s",
		       warnings, warnings == 1 ? "" : "s");
	else
		printf("%sNo problem found%s.%s\n", style(STYLE_GOOD),
		       partial ? " in what could be checked" : "", style(STYLE_RESET));
	print_assumptions(about);
}

static void add_finding(struct json *json, const struct finding *finding)
{
	char *evidence = NULL;

	json_open_object(json, NULL);
	json_add_text(json, "id", finding->id);
	json_add_text(json, "severity", severity_name(finding->severity));
	json_add_bool(json, "suspected", finding->suspected);
	json_add_cpus(json, "cpus", &finding->cpus);
	json_add_text(json, "message", finding->message);
	for (size_t i = 0; i < finding->nr_evidence; i++)
		list_append(&evidence, "; ", finding->evidence[i]);
	json_take_text(json, "evidence", evidence);
	json_add_text(json, "fix", finding->fix);
	json_close(json);
}

static void print_json(const struct findings *findings, const struct snapshot *about)
{
	struct json json;

	json_begin(&json, stdout, JSON_PRETTY);
	json_open_array(&json, "findings");
	for (size_t i = 0; i < findings->count; i++)
		add_finding(&json, &findings->list[i]);
	json_close(&json);
	json_open_array(&json, "assumptions");
	for (size_t i = 0; i < about->nr_assumptions; i++)
		json_add_text(&json, NULL, about->assumptions[i]);
	json_close(&json);
	json_end(&json);
}

static void examine_found(void *findings, struct snapshot *snap, enum message_kind message)
{
	struct look look = { .from_log = snap->source == SOURCE_LOG, .message = message };

	for (size_t i = 0; i < snap->nr_cpus; i++) {
		look_at(&look, &snap->cpus[i]);
		rules_apply_cpu(findings, &look, NULL);
	}
}

static int parse_options(struct cli *cli, struct cpu_model *model, bool *active)
{
	int key;

	while ((key = cli_next(cli)) != CLI_END) {
		if (key == OPT_ACTIVE)
			*active = true;
		else if (key != 'm' || model_option(cli->argument, model))
			return -1;
	}
	if (cli->argc && *active)
		return fail("--active tests this machine, so it takes no FILE");
	if (!cli->argc && model->name)
		return fail("--model describes a log; give a FILE too, or - for standard input");
	return 0;
}

/* A verdict on this machine must not pass for one on a log that was piped in. */
static void mention_unread_input(void)
{
	int waiting;

	if (!isatty(STDIN_FILENO) && !ioctl(STDIN_FILENO, FIONREAD, &waiting) && waiting > 0)
		notice("that was this machine; to examine standard input, run 'pmudbg doctor -'");
}

static int run_doctor(struct cli *cli)
{
	struct findings findings = {};
	struct input input = { .found = examine_found, .data = &findings };
	int status = STATUS_FAILED;
	bool active = false;

	if (parse_options(cli, &input.model, &active))
		return STATUS_FAILED;

	if (!(cli->argc ? input_read(&input, cli->argv[0]) : examine_machine(&findings, active))) {
		findings_sort(&findings);
		(cli->json ? print_json : print_text)(&findings, &input.about);
		status = findings_count(&findings, SEVERITY_INFO) < findings.count ? STATUS_FOUND :
										     STATUS_OK;
	}
	if (!cli->argc)
		mention_unread_input();
	findings_free(&findings);
	snapshot_free(&input.about);
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Say what is wrong with the PMU, and what to do",
	.operands = "[FILE]",
	.max_operands = 1,
	.options = options,
	.notes = "Without FILE it examines this machine. FILE is a kernel log or a saved dump, and\n"
		 "- is standard input. The exit status is 1 after a warning or an error.\n",
	.run = run_doctor,
};
