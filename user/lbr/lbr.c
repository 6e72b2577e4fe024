// SPDX-License-Identifier: GPL-2.0
#include "branches/branch-io.h"
#include "commands.h"
#include "lbr/lbr-view.h"

enum { OPT_EXPLAIN = CLI_LONG };

static const struct cli_option options[] = {
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-5" },
	{ 'j', "branch-filter", "FILTER", "only these branches, such as ind_jmp,u" },
	{ OPT_EXPLAIN, "explain", NULL, "say how hardware and software would share FILTER" },
	{}
};

struct request {
	struct cpulist cpus;		/* empty for all */
	u64 filter;
	bool explain;
};

static int parse_options(struct cli *cli, struct request *request)
{
	for (;;) {
		switch (cli_next(cli)) {
		case 'C':
			if (cpulist_option(&request->cpus, cli->argument))
				return -1;
			break;
		case 'j':
			if (branch_filter_option(&request->filter, cli->argument))
				return -1;
			break;
		case OPT_EXPLAIN:
			request->explain = true;
			break;
		case CLI_END:
			request->filter = pmudbg_filter_complete(request->filter);
			return cpulist_require_online(&request->cpus);
		default:
			return -1;
		}
	}
}

static int run_lbr(struct cli *cli)
{
	struct request request = {};
	struct lbr_stacks all = {};
	struct module module;
	int err;

	if (parse_options(cli, &request))
		return STATUS_FAILED;

	err = module_open(&module) ?: query_lbr(&module, &request.cpus, request.filter, &all);
	if (err)
		notice("%s", module.problem);
	else if (request.explain)
		explain_filter(&all, request.filter, cli->json);
	else
		print_stacks(&all, request.filter, cli->json);

	lbr_stacks_free(&all);
	module_close(&module);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command lbr_command = {
	.name = "lbr",
	.summary = "Show each CPU's last branch records as they stand",
	.options = options,
	.notes = "FILTER takes perf's words, between commas:\n  " PMUDBG_FILTER_WORDS "\n",
	.run = run_lbr,
};
