// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "dump/view.h"
#include "module/query.h"
#include "snapshot/saved.h"

enum { OPT_ALL = CLI_LONG, OPT_NO_FOLD, OPT_SYSRQ };

static const struct cli_option options[] = {
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-5" },
	{ OPT_ALL, "all", NULL, "show idle counters and registers that are zero too" },
	{ OPT_NO_FOLD, "no-fold", NULL, "show each CPU by itself" },
	{ OPT_SYSRQ, "sysrq", NULL, "print raw registers as SysRq-p does" },
	{}
};

struct request {
	struct cpulist chosen;
	const struct cpulist *cpus;	/* NULL for all */
	unsigned int view;
	bool sysrq;
};

static int parse_options(struct cli *cli, struct request *request)
{
	for (;;) {
		switch (cli_next(cli)) {
		case 'C':
			if (cpulist_option(&request->chosen, cli->argument))
				return -1;
			request->cpus = &request->chosen;
			break;
		case OPT_ALL:
			request->view |= VIEW_ALL;
			break;
		case OPT_NO_FOLD:
			request->view |= VIEW_UNFOLDED;
			break;
		case OPT_SYSRQ:
			request->sysrq = true;
			break;
		case CLI_END:
			if (request->sysrq && cli->json)
				return fail("--sysrq and --json are two formats; choose one");
			return request->cpus ? cpulist_require_online(request->cpus) : 0;
		default:
			return -1;
		}
	}
}

static int run_dump(struct cli *cli)
{
	struct request request = {};
	struct snapshot snap = {};
	struct module module;
	int err;

	if (parse_options(cli, &request))
		return STATUS_FAILED;

	err = module_open(&module) ?: query_snapshot(&module, request.cpus, &snap);
	if (err)
		notice("%s", module.problem);
	else if (cli->json)
		saved_write(&snap, stdout);
	else if (request.sysrq)
		view_sysrq(&snap);
	else
		view_snapshot(&snap, request.view);

	snapshot_free(&snap);
	module_close(&module);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command dump_command = {
	.name = "dump",
	.summary = "Show every CPU's PMU registers, decoded",
	.options = options,
	.notes = "The JSON form is a saved dump, which decode, doctor and diff read anywhere.\n",
	.run = run_dump,
};
