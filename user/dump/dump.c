// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "core/watch.h"
#include "dump/watch.h"
#include "input/machine.h"
#include "module/query.h"
#include "module/settle.h"
#include "schedule/describe.h"
#include "snapshot/saved.h"
#include "system/kvm.h"
#include "view/map.h"
#include "view/view.h"

enum { OPT_ALL = CLI_LONG, OPT_NO_FOLD, OPT_SYSRQ, OPT_MAP, OPT_WATCH };

static const struct cli_option options[] = {
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-5" },
	{ OPT_ALL, "all", NULL, "show idle counters and registers that are zero too" },
	{ OPT_NO_FOLD, "no-fold", NULL, "show each CPU by itself" },
	{ OPT_SYSRQ, "sysrq", NULL, "print raw registers as SysRq-p does" },
	{ OPT_MAP, "map", NULL, "draw who holds each counter of each CPU" },
	{ OPT_WATCH, "watch", NULL, "print each change of configuration, until Ctrl-C" },
	{ 'I', "interval", "MS", "with --watch, look this often (default 100)" },
	{}
};

struct request {
	struct cpulist cpus;		/* empty for all */
	unsigned int view;
	unsigned int formats;		/* BIT(format) for each that was asked for */
	enum dump_format format;
	bool watch;
	unsigned int interval_ms;	/* 0 for the default */
};

static void set_format(struct request *request, enum dump_format format)
{
	request->formats |= BIT(format);
	request->format = format;
}

static int take_option(struct request *request, int key, const char *argument)
{
	switch (key) {
	case 'C':
		return cpulist_option(&request->cpus, argument);
	case 'I':
		return watch_interval_option(argument, &request->interval_ms);
	case OPT_ALL:
		request->view |= VIEW_ALL;
		return 0;
	case OPT_NO_FOLD:
		request->view |= VIEW_UNFOLDED;
		return 0;
	case OPT_SYSRQ:
		set_format(request, FORMAT_SYSRQ);
		return 0;
	case OPT_MAP:
		set_format(request, FORMAT_MAP);
		return 0;
	case OPT_WATCH:
		request->watch = true;
		return 0;
	default:
		return -1;
	}
}

static int parse_options(struct cli *cli, struct request *request)
{
	int key;

	while ((key = cli_next(cli)) != CLI_END)
		if (take_option(request, key, cli->argument))
			return -1;
	if (cli->json)
		set_format(request, FORMAT_JSON);

	if (hweight64(request->formats) > 1)
		return fail("--sysrq, --map and --json are different formats; choose one");
	if (request->format == FORMAT_MAP && request->view)
		return fail("the map shows every counter of every CPU; leave out --all and --no-fold");
	if (request->watch && (request->format == FORMAT_SYSRQ || request->view))
		return fail("--watch prints changes alone; leave out --all, --no-fold and --sysrq");
	if (request->interval_ms && !request->watch)
		return fail("--interval needs --watch");
	return cpulist_require_online(&request->cpus);
}

static bool any_is_held(const struct snapshot *snap)
{
	array_for_each(cpu, snap->cpus, snap->nr_cpus)
		if (cpu->nr_owners || cpu->rotating)
			return true;
	return false;
}

static int take_dump(struct nl_socket *nlsk, const struct request *request, struct snapshot *snap)
{
	int err;

	err = nlsock_open(nlsk);
	if (err)
		return err;
	err = query_snapshot(nlsk, &request->cpus, snap);
	if (err || request->format == FORMAT_SYSRQ)
		return err;
	err = settle_counts(nlsk, snap);
	if (err)
		return err;

	/* Nothing waits for an idle PMU. If this fails, the dump says nothing of events. */
	if (request->format == FORMAT_JSON || (request->format == FORMAT_TEXT && any_is_held(snap)))
		find_starved(nlsk, &request->cpus, snap);
	return 0;
}

static void print_map(const struct snapshot *snap)
{
	struct map_legend legend = {};
	char *text = map_draw(snap, &legend);

	fputs(text, stdout);
	free(text);
	map_legend_free(&legend);
}

static void print_dump(const struct request *request, struct snapshot *snap)
{
	switch (request->format) {
	case FORMAT_JSON:
		snap->settings = machine_settings();
		saved_write(snap, stdout);
		return;
	case FORMAT_SYSRQ:
		view_sysrq(snap);
		return;
	case FORMAT_MAP:
		print_map(snap);
		break;
	case FORMAT_TEXT:
		view_snapshot(snap, request->view);
		break;
	}
	view_notes(snap, mediated_vpmu_is_on());
}

static int dump_once(const struct request *request)
{
	struct snapshot snap = {};
	struct nl_socket nlsk;
	int err = take_dump(&nlsk, request, &snap);

	if (err)
		notice("%s", nlsk.problem);
	else
		print_dump(request, &snap);
	snapshot_free(&snap);
	nlsock_close(&nlsk);
	return err;
}

static int run_dump(struct cli *cli)
{
	struct request request = {};
	int err;

	if (parse_options(cli, &request))
		return STATUS_FAILED;
	if (request.watch)
		err = watch_changes(&request.cpus, request.interval_ms, request.format);
	else
		err = dump_once(&request);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command dump_command = {
	.name = "dump",
	.summary = "Show every CPU's PMU registers, decoded",
	.options = options,
	.notes = "The JSON form is a saved dump, which decode, doctor and diff read anywhere.\n",
	.run = run_dump,
};
