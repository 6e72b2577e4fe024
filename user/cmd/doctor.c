// SPDX-License-Identifier: GPL-2.0
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "explain/doctor/examine.h"
#include "source/log/pstore.h"
#include "util/nearest.h"
#include "util/print.h"
#include "view/findings.h"

#define ID_WIDTH	20

struct doctor_args {
	bool active, trial, list;
	struct cpulist cpus;	/* empty for all */
	struct cpu_model model;
	struct verdict_options verdict;
};

static int ignore_id(struct verdict_options *verdict, const char *id)
{
	struct nearest nearest = { .typed = id };

	for (const struct finding_id *known = examine_ids(); known->id; known++) {
		if (!strcasecmp(known->id, id)) {
			*array_push(verdict->ignore, verdict->nr_ignore) = known->id;
			return 0;
		}
		nearest_offer(&nearest, known->id);
	}
	return fail("unknown id '%s'; see 'pmudbg doctor --list'%s", id, nearest.hint);
}

static int ignore_option(void *verdict, const char *text)
{
	char *copy = xstrdup(text), *rest = copy, *id;
	int err = 0;

	while (!err && (id = strsep(&rest, ", ")))
		if (*id)
			err = ignore_id(verdict, id);
	free(copy);
	return err;
}

static int fail_on_option(void *fail_on, const char *text)
{
	struct nearest nearest = { .typed = text };

	for (unsigned int level = SEVERITY_INFO; level <= FAIL_NEVER; level++) {
		const char *name = level == FAIL_NEVER ? "never" : severity_name(level);

		if (!strcasecmp(text, name)) {
			*(unsigned int *)fail_on = level;
			return 0;
		}
		nearest_offer(&nearest, name);
	}
	return fail("unknown severity '%s'; --fail-on takes info, warning, error or never%s", text,
		    nearest.hint);
}

static char *join_ids(void)
{
	char *ids = NULL;

	for (const struct finding_id *known = examine_ids(); known->id; known++)
		text_append(&ids, ", ", known->id);
	return ids;
}

#define CLI_TARGET struct doctor_args

static const struct cli_option options[] = {
	{ 0, "active", NULL, "also run events, to prove that they work", CLI_FLAG(active) },
	{ 0, "trial", NULL, "with --active, even if that disturbs others", CLI_FLAG(trial) },
	{ 'v', "verbose", NULL, "show each info in full, and what was looked at", CLI_FLAG(verdict.verbose) },
	OPTION_CPUS(cpus),
	OPTION_MODEL(model),
	{ 0, "ignore", "ID,...", "leave out the findings with these ids",
	  CLI_PARSE(verdict, struct verdict_options, ignore_option), .get_words = join_ids },
	{ 0, "fail-on", "SEVERITY", "info, warning (the default), error or never",
	  CLI_PARSE(verdict.fail_on, unsigned int, fail_on_option),
	  .words = "info, warning, error, never" },
	{ 0, "list", NULL, "list the ids of all findings", CLI_FLAG(list) },
	{}
};

static int parse_options(struct cli *cli, struct doctor_args *request)
{
	if (cli_parse(cli, request))
		return -1;
	request->verdict.json = cli->json;

	if (request->trial && !request->active)
		return fail("--trial needs --active");
	if (cli->argc && request->active)
		return fail("--active tests this machine, so it takes no FILE");
	if (request->list && (cli->argc || request->active))
		return fail("--list examines nothing; leave out FILE and --active");
	if (!cli->argc && request->model.name)
		return fail("--model describes a log; give a FILE too, or - for standard input");
	return cli->argc ? 0 : cpulist_require_online(&request->cpus);
}

static int list_ids(bool as_json)
{
	struct printer out;

	print_begin(&out, as_json);
	print_open_array(&out, "ids");
	for (const struct finding_id *known = examine_ids(); known->id; known++) {
		print_open_row(&out, NULL);
		print_text(&out, "id", known->id, NULL);
		print_paragraph(&out, "summary", known->summary, ID_WIDTH, known->id);
		print_close(&out);
	}
	print_close(&out);
	print_end(&out);
	return STATUS_OK;
}

/* A verdict on this machine must not pass for one on a log that was piped in. */
static void mention_unread_input(void)
{
	int waiting;

	if (!isatty(STDIN_FILENO) && !ioctl(STDIN_FILENO, FIONREAD, &waiting) && waiting > 0)
		notice("that was this machine; to examine standard input, run 'pmudbg doctor -'");
}

static int examine_here(struct verdict *verdict, const struct doctor_args *request)
{
	int status = STATUS_FAILED;

	verdict->findings.cpus = request->cpus;
	if (!examine_machine(&verdict->findings, request->active, request->trial))
		status = verdict_print(verdict, &request->verdict);
	mention_unread_input();
	return status;
}

/* @count is above 1 for pstore's parts of one log. */
static int examine_input(struct verdict *verdict, const struct doctor_args *request, char **paths,
			 size_t count)
{
	struct input input = { .model = request->model, .parts = paths + 1, .nr_parts = count - 1 };
	int err;

	verdict->findings.cpus = request->cpus;
	err = examine_file(&verdict->findings, &input, *paths);
	verdict->about = input.about;
	return err;
}

static void add_input(struct verdict *all, const struct doctor_args *request, char **paths, size_t count)
{
	struct snapshot *about = &all->about;
	struct verdict one = {};

	if (examine_input(&one, request, paths, count)) {
		unreadable_add(&all->unreadable, *paths);
	} else {
		all->nr_read++;
		findings_add_file(&all->findings, &one.findings, *paths);
		array_for_each(text, one.about.assumptions, one.about.nr_assumptions)
			*array_push(about->assumptions, about->nr_assumptions) = xasprintf("%s: %s", *paths, *text);
	}
	verdict_free(&one);
}

static int examine_files(struct verdict *verdict, const struct doctor_args *request, char **paths,
			 size_t count)
{
	if (pstore_count_parts(paths, count) == count)
		return examine_input(verdict, request, paths, count) ? STATUS_FAILED :
		       verdict_print(verdict, &request->verdict);

	for (size_t done = 0, parts; done < count; done += parts) {
		parts = pstore_count_parts(paths + done, count - done);
		add_input(verdict, request, paths + done, parts);
	}
	return verdict->nr_read ? verdict_print(verdict, &request->verdict) : STATUS_FAILED;
}

static int run_doctor(struct cli *cli)
{
	struct doctor_args request = { .verdict.fail_on = SEVERITY_WARNING };
	struct verdict verdict = {};
	int status;

	if (parse_options(cli, &request))
		status = STATUS_FAILED;
	else if (request.list)
		status = list_ids(cli->json);
	else if (cli->argc)
		status = examine_files(&verdict, &request, cli->argv, cli->argc);
	else
		status = examine_here(&verdict, &request);
	verdict_free(&verdict);
	free(request.verdict.ignore);
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Say what is wrong with the PMU, and what to do",
	.operands = "[FILE...]",
	.max_operands = INT_MAX,
	.options = options,
	.notes = "Without FILE it examines this machine. FILE is a kernel log, perf's output, a saved dump or a trace's JSON, and - is standard input. With several, each finding is listed once, with the files that have it. The exit status is 1 after a finding that is as grave as --fail-on says, and 2 if a FILE cannot be read.\n",
	.run = run_doctor,
};
