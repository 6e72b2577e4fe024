// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "commands.h"
#include "probe/print.h"

enum {
	OPT_CPU_WIDE = CLI_LONG,
};

static const struct cli_option options[] = {
	{ OPT_CPU_WIDE, "cpu-wide", NULL, "only say whether CPU-wide tracing is allowed" },
	{}
};

static int answer_cpu_wide(const struct cli *cli)
{
	struct access access;

	if (cli->argc) {
		notice("--cpu-wide takes no PMU; leave out '%s'", cli->argv[0]);
		return STATUS_FAILED;
	}
	access_gather(&access);
	if (access.cpu_wide.outcome == OUTCOME_UNKNOWN) {
		notice("cannot tell whether CPU-wide tracing is allowed: %s",
		       strerror(access.cpu_wide.error));
		return STATUS_FAILED;
	}
	if (cli->json)
		probe_print_cpu_wide_json(&access);
	else
		probe_print_cpu_wide_text(&access);
	return access.cpu_wide.outcome == OUTCOME_ACCEPTED ? STATUS_OK : STATUS_FOUND;
}

static int run(struct cli *cli)
{
	struct probe_report report;
	bool cpu_wide = false;
	int key, err;

	while ((key = cli_next(cli)) == OPT_CPU_WIDE)
		cpu_wide = true;
	if (key != CLI_END)
		return STATUS_FAILED;
	if (cpu_wide)
		return answer_cpu_wide(cli);

	err = probe_gather(&report, cli->argc ? cli->argv : NULL);
	if (!err && cli->json)
		probe_print_json(&report);
	else if (!err)
		probe_print_text(&report);
	probe_free(&report);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command probe_command = {
	.name = "probe",
	.summary = "Show what perf_event_open accepts here, and who refuses the rest",
	.operands = "[PMU]...",
	.max_operands = INT_MAX,
	.options = options,
	.notes = "A PMU is a name, a family such as uncore_imc, or a shell pattern.\n"
		 "With --cpu-wide the exit status is 0 for yes and 1 for no.\n"
		 "This command needs neither the module nor root.\n",
	.run = run,
};
