// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <unistd.h>

#include "core/prose.h"
#include "pipeline/branch-io.h"
#include "record/options.h"

#define DEFAULT_FREQUENCY	4000
#define USE_PERF		"run 'perf record %s -j any,u -- COMMAND', then 'pmudbg classify --summary perf.data'"
#define DEFAULT_TOP		20
#define RATE_SYSCTL		"/proc/sys/kernel/perf_event_max_sample_rate"

enum {
	OPT_FILTER = CLI_LONG,
	OPT_ALL_CGROUPS,
	OPT_THUNKS,
	OPT_BRSTACK,
	OPT_TOP,
	OPT_PERF_DATA,
	OPT_SUMMARY,
	OPT_NO_DEMANGLE,
};

const struct cli_option record_cli_options[] = {
	{ 'a', "all-cpus", NULL, "sample every CPU; the default with no COMMAND" },
	{ 'C', "cpu", "LIST", "sample these CPUs" },
	{ 'p', "pid", "LIST", "sample these processes and their new children" },
	{ 'e', "event", "EVENT", "the default is cycles, or cpu-clock with no PMU" },
	{ 'c', "count", "N", "take a sample every N events" },
	{ 'F', "freq", "HZ", "take HZ samples a second, or max; the default is 4000" },
	{ 'j', "branch-filter", "FILTER", "record these branches, as in ind_jmp,u" },
	{ 'b', "branch-any", NULL, "the same as -j any" },
	{ OPT_THUNKS, "thunks", NULL, "fold retpolines and return thunks before -j applies" },
	{ OPT_FILTER, "filter", "EXPR", "keep only the samples that match" },
	{ OPT_ALL_CGROUPS, "all-cgroups", NULL, "accepted for perf's sake; never needed" },
	{ 'm', "mmap-pages", "N", "pages of buffer for each CPU; the default is 128" },
	{ 'o', "output", "FILE", "write to FILE" },
	{ OPT_TOP, "top", "N", "lines in the summary, 0 for all; the default is 20" },
	{ OPT_BRSTACK, "brstack", NULL, "print samples as 'perf script -F ip,brstack' does" },
	{ OPT_PERF_DATA, "perf-data", NULL, "write samples for perf's tools; FILE is perf.data by default" },
	{ OPT_SUMMARY, "summary", NULL, "with --json, print the summary without the samples" },
	{ OPT_NO_DEMANGLE, "no-demangle", NULL, "leave C++ and Rust names mangled" },
	{ 'g', "call-graph", NULL, "says how to record call graphs, which is perf's job" },
	{ 'G', "cgroup", "NAME", "says how to sample one cgroup" },
	{}
};

static int number_option(u64 *value, const char *option, const char *text, u64 least, u64 most)
{
	if (!parse_u64(text, value) || *value < least || *value > most)
		return fail("%s takes a number from %llu to %llu, not '%s'", option, least, most,
			    text);
	return 0;
}

static int add_pid(struct record_options *options, const char *text)
{
	u64 pid;

	if (number_option(&pid, "-p", text, 1, INT_MAX))
		return -1;
	for (size_t i = 0; i < options->pid_count; i++)
		if (options->pids[i] == (int)pid)
			return 0;
	if (options->pid_count == ARRAY_SIZE(options->pids))
		return fail("-p takes at most %d processes; use -a and --filter", PMUDBG_MAX_PIDS);
	options->pids[options->pid_count++] = (int)pid;
	return 0;
}

/* Blanks separate too, since pidof and pgrep write them. */
static int pids_option(struct record_options *options, const char *text)
{
	char *copy = xstrdup(text), *rest = copy, *word;
	int err = 0;

	while (!err && (word = strsep(&rest, ", \t\r\n")))
		err = *word ? add_pid(options, word) : 0;
	free(copy);
	return err ?: options->pid_count ? 0 : fail("-p names no process");
}

u64 read_max_sample_rate(void)
{
	char *text = read_first_line(RATE_SYSCTL);
	u64 rate;

	if (!text || !parse_u64(text, &rate))
		rate = 0;
	free(text);
	return rate;
}

static u64 max_frequency(const struct record_options *options)
{
	return min(options->max_rate ?: PMUDBG_MAX_FREQUENCY, (u64)PMUDBG_MAX_FREQUENCY);
}

static int set_format(struct record_options *options, enum record_format format)
{
	if (options->format != FORMAT_DEFAULT && options->format != format)
		return fail("give only one of --brstack, --perf-data and --summary");
	options->format = format;
	return 0;
}

static int take_option(struct record_options *options, int key, const char *text)
{
	switch (key) {
	case 'a':
		options->all_cpus = true;
		return 0;
	case 'C':
		options->some_cpus = true;
		return cpulist_option(&options->cpus, text);
	case 'p':
		return pids_option(options, text);
	case 'e':
		if (options->event.name)
			return fail("a session samples one event; run a session for each, or for several at once " USE_PERF,
				    "-e EVENT,EVENT");
		options->event.name = text;
		return 0;
	case 'c':
		return number_option(&options->period, "-c", text, 1, LLONG_MAX);
	case 'F':
		options->frequency = max_frequency(options);
		return strcmp(text, "max") ?
		       number_option(&options->frequency, "-F", text, 1, PMUDBG_MAX_FREQUENCY) : 0;
	case 'j':
	case 'b':
		return branch_filter_option(&options->branch_filter, key == 'j' ? text : "any");
	case OPT_THUNKS:
		options->thunks = true;
		return 0;
	case OPT_FILTER:
		list_append(&options->filter_text, ", ", text);
		return 0;
	case OPT_ALL_CGROUPS:
		return 0;
	case 'm':
		return number_option(&options->buffer_pages, "-m", text, 1,
				     PMUDBG_MAX_BUFFER_PAGES);
	case 'o':
		options->output = text;
		return 0;
	case OPT_TOP:
		return number_option(&options->top, "--top", text, 0, INT_MAX);
	case OPT_BRSTACK:
		return set_format(options, FORMAT_BRSTACK);
	case OPT_PERF_DATA:
		return set_format(options, FORMAT_PERF_DATA);
	case OPT_SUMMARY:
		return set_format(options, FORMAT_SUMMARY);
	case OPT_NO_DEMANGLE:
		symbols_stay_mangled = true;
		return 0;
	case 'g':
		return fail("call graphs are perf's job: " USE_PERF, "-g");
	case 'G':
		return fail("to sample one cgroup, use -a --filter 'cgroup under /%s'",
			    text + strspn(text, "/"));
	default:
		return -1;
	}
}

static int check_combination(const struct record_options *options)
{
	if (options->pid_count && options_cpu_wide(options))
		return fail("-p cannot go with -a or -C; to sample a process on some CPUs, add --filter 'cpu == N'");
	if (options->period && options->frequency)
		return fail("give -c or -F, not both");
	if (options->format == FORMAT_BRSTACK && options->json)
		return fail("give --brstack or --json, not both");
	if (options->thunks && !options->branch_filter)
		return fail("--thunks needs branches to fold; add -j, as in -j ind_call");
	return options->some_cpus ? cpulist_require_online(&options->cpus) : 0;
}

static int settle_output(struct record_options *options)
{
	if (options->format == FORMAT_DEFAULT)
		options->format = options->json ? FORMAT_JSON : FORMAT_SUMMARY;
	if (!options->output && options->format == FORMAT_PERF_DATA)
		options->output = "perf.data";
	if (options->output && !strcmp(options->output, "-"))
		options->output = NULL;
	if (options->format != FORMAT_PERF_DATA || options->output)
		return 0;
	if (options->json)
		return fail("perf.data and JSON cannot share the standard output; give -o FILE");
	return isatty(STDOUT_FILENO) ? fail("perf.data is no text for a terminal; give -o FILE") : 0;
}

/* The kernel lowers its limit by itself, so a command that worked must go on working. */
static void settle_frequency(struct record_options *options)
{
	u64 wanted = options->frequency ?: DEFAULT_FREQUENCY;

	options->frequency = min(wanted, max_frequency(options));
	if (options->frequency < wanted)
		notice("sampling at %llu Hz, not %llu, because of kernel.perf_event_max_sample_rate",
		       options->frequency, wanted);
}

int options_parse(struct record_options *options, struct cli *cli)
{
	int key;

	*options = (struct record_options){ .top = DEFAULT_TOP, .max_rate = read_max_sample_rate() };
	while ((key = cli_next(cli)) != CLI_END)
		if (take_option(options, key, cli->argument))
			return -1;
	options->json = cli->json;
	if (check_combination(options) || settle_output(options))
		return -1;

	if (cli->argc)
		options->command = cli->argv;
	else if (!options->pid_count)
		options->all_cpus = true;

	if (options->filter_text && filter_option(&options->filter, options->filter_text))
		return -1;
	if (event_resolve(&options->event, options->event.name, options->branch_filter) ||
	    filter_require_terms(&options->filter, event_filter_terms(&options->event),
				 options->event.name))
		return -1;
	if (!options_cpu_wide(options) && event_drop_offline(&options->event))
		return -1;
	/* As in perf, the event's own term wins over -c and -F. */
	if (options->event.period || options->event.frequency) {
		options->period = options->event.period;
		options->frequency = options->event.frequency;
	}
	if (!options->period)
		settle_frequency(options);
	return 0;
}

void options_free(struct record_options *options)
{
	free(options->filter_text);
}
