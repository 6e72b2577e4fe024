// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "dump/watch.h"
#include "input/machine.h"
#include "module/query.h"
#include "snapshot/saved.h"
#include "view/view.h"

enum { OPT_ALL = CLI_LONG, OPT_NO_FOLD, OPT_SYSRQ, OPT_WATCH };

static const struct cli_option options[] = {
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-5" },
	{ OPT_ALL, "all", NULL, "show idle counters and registers that are zero too" },
	{ OPT_NO_FOLD, "no-fold", NULL, "show each CPU by itself" },
	{ OPT_SYSRQ, "sysrq", NULL, "print raw registers as SysRq-p does" },
	{ OPT_WATCH, "watch", NULL, "print each change of configuration, until Ctrl-C" },
	{ 'I', "interval", "MS", "with --watch, look this often (default 100)" },
	{}
};

struct request {
	struct cpulist cpus;		/* empty for all */
	unsigned int view;
	bool sysrq, watch;
	u64 interval_ms;		/* 0 for the default */
};

static int check_request(const struct cli *cli, const struct request *request)
{
	if (request->sysrq && cli->json)
		return fail("--sysrq and --json are two formats; choose one");
	if (request->watch && (request->sysrq || request->view))
		return fail("--watch prints changes alone; leave out --all, --no-fold and --sysrq");
	if (request->interval_ms && !request->watch)
		return fail("--interval needs --watch");
	return cpulist_require_online(&request->cpus);
}

static int parse_options(struct cli *cli, struct request *request)
{
	for (;;) {
		switch (cli_next(cli)) {
		case 'C':
			if (cpulist_option(&request->cpus, cli->argument))
				return -1;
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
		case OPT_WATCH:
			request->watch = true;
			break;
		case 'I':
			if (!parse_u64(cli->argument, &request->interval_ms) ||
			    !request->interval_ms || request->interval_ms > WATCH_MAX_MS)
				return fail("the interval '%s' is not a number of milliseconds from 1 to %d",
					    cli->argument, WATCH_MAX_MS);
			break;
		case CLI_END:
			return check_request(cli, request);
		default:
			return -1;
		}
	}
}

static int dump_once(const struct request *request, bool json)
{
	struct snapshot snap = {};
	int err = snapshot_machine(&request->cpus, &snap);

	if (err)
		goto out;
	if (json) {
		snap.settings = machine_settings();
		saved_write(&snap, stdout);
	} else if (request->sysrq) {
		view_sysrq(&snap);
	} else {
		view_snapshot(&snap, request->view);
	}
out:
	snapshot_free(&snap);
	return err;
}

static int run_dump(struct cli *cli)
{
	struct request request = {};
	int err = parse_options(cli, &request);

	if (!err)
		err = request.watch ? watch_changes(&request.cpus, request.interval_ms, cli->json) :
				      dump_once(&request, cli->json);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command dump_command = {
	.name = "dump",
	.summary = "Show every CPU's PMU registers, decoded",
	.options = options,
	.notes = "The JSON form is a saved dump, which decode, doctor and diff read anywhere.\n",
	.run = run_dump,
};
