// SPDX-License-Identifier: GPL-2.0
/* pmudbg record: runs one session, from its start to its summary. */
#include <poll.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "commands.h"
#include "core/outfile.h"
#include "core/signals.h"
#include "core/workload.h"
#include "perf/writer.h"
#include "record/cgroup.h"
#include "record/report.h"
#include "record/sideband.h"

#define BATCH_SIZE	(128 << 10)
/*
 * How long a sample waits when there are too few to wake the tool. After an mmap the wait is
 * short, so that the new file is opened before it can be replaced, and then it doubles.
 */
#define SHORTEST_WAIT_MS	10
#define LONGEST_WAIT_MS		250

struct recording {
	struct record_options options;
	char **argv;
	struct workload workload;
	struct nl_socket nlsk;
	struct sideband sideband;
	struct pipeline *pipeline;
	struct outfile out;
	int session;
	int wait_ms;
	struct session_status status;
	u64 outsiders;		/* user samples from outside this pid namespace */
	u64 batch[BATCH_SIZE / sizeof(u64)];
};

static int take_samples(struct recording *r, char *next, const char *end)
{
	bool is_text = r->options.format == FORMAT_JSON || r->options.format == FORMAT_BRSTACK;
	struct sample sample = {};

	while (next < end) {
		size_t size = session_parse_sample(next, end - next, &sample);

		if (!size)
			return fail("a sample is malformed; load the pmudbg.ko that was built with this tool");
		next += size;
		if (order_is_due(&r->sideband.order, sample.time))
			sideband_advance(&r->sideband, sample.time);
		if (r->sideband.incomplete)
			sideband_fill_in(&r->sideband, &sample);
		r->outsiders += !sample.pid && (s64)sample.ip > 0;
		pipeline_sample(r->pipeline, &sample);
		/* Only whole lines go out, since the command may write to the same place. */
		if (is_text && __fpending(r->out.file) > BATCH_SIZE && outfile_flush(&r->out))
			return -1;
	}
	return 0;
}

/* Returns how many bytes of samples there were, or -1. */
static ssize_t read_batch(struct recording *r)
{
	ssize_t size = read(r->session, r->batch, sizeof(r->batch));
	u64 gathered_before = r->sideband.order.newest;

	if (size < 0 && errno != EAGAIN)
		return fail("cannot read samples: %s", strerror(errno));
	size = max(size, (ssize_t)0);

	r->wait_ms = sideband_gather(&r->sideband) ? SHORTEST_WAIT_MS :
						     min(2 * r->wait_ms, LONGEST_WAIT_MS);
	if (take_samples(r, (char *)r->batch, (char *)r->batch + size))
		return -1;
	/* A read with room to spare has left no sample from before it. */
	if (size <= BATCH_SIZE - PMUDBG_MAX_SAMPLE_SIZE)
		sideband_advance(&r->sideband, gathered_before);

	if (r->pipeline->writer) {
		perf_write_lost(r->pipeline->writer, r->status.lost);
		perf_write_round(r->pipeline->writer);
	}
	if (size && r->options.format != FORMAT_SUMMARY && outfile_commit(&r->out))
		return -1;
	return outfile_flush(&r->out) ? -1 : size;
}

static int read_status(struct recording *r, u8 command)
{
	u32 hotplugs = r->status.hotplugs;

	if (session_status(&r->nlsk, r->session, command, &r->status))
		return -1;
	if (r->status.hotplugs != hotplugs)
		sideband_reopen(&r->sideband);
	return 0;
}

/* Returns 1 when there is more to do, 0 at the end, or -1. */
static int wait_for_samples(struct recording *r)
{
	enum { SESSION, SIDEBAND, WORKLOAD, OUTPUT };
	struct pollfd fds[] = {
		[SESSION] = { .fd = r->session, .events = POLLIN },
		[SIDEBAND] = { .fd = r->sideband.epoll, .events = POLLIN },
		[WORKLOAD] = { .fd = workload_fd(&r->workload), .events = POLLIN },
		/* A summary writes nothing until the end, so its reader's going would not show. */
		[OUTPUT] = { .fd = fileno(r->out.file) },
	};

	/* A busy machine must not wake the tool for every mmap. */
	if (r->wait_ms == SHORTEST_WAIT_MS)
		fds[SIDEBAND].fd = -1;
	if (!signals_want_end() && poll(fds, ARRAY_SIZE(fds), r->wait_ms) < 0 && errno != EINTR)
		return fail("cannot wait for samples: %s", strerror(errno));
	if (fds[OUTPUT].revents)
		return outfile_fail(&r->out, EPIPE);
	return !signals_want_end() && !(fds[WORKLOAD].revents && workload_exited(&r->workload));
}

static int follow(struct recording *r)
{
	bool streams_to_terminal = r->options.format != FORMAT_SUMMARY && isatty(fileno(r->out.file));
	bool live = isatty(STDERR_FILENO) && !streams_to_terminal;
	ssize_t more;

	r->wait_ms = SHORTEST_WAIT_MS;
	while ((more = wait_for_samples(r)) > 0) {
		if (read_status(r, PMUDBG_CMD_RECORD_GET) || read_batch(r) < 0)
			return -1;
		if (live)
			report_progress(&r->status);
	}
	if (live)
		report_progress(NULL);
	if (more < 0 || read_status(r, PMUDBG_CMD_RECORD_STOP))
		return -1;

	do
		more = read_batch(r);
	while (more > 0);
	return (int)more;
}

/* This comes before the session, since by its first sample's turn a process may be gone. */
static void describe_targets(struct recording *r)
{
	const struct record_options *options = &r->options;

	if (options_cpu_wide(options))
		live_read_processes(r->pipeline);
	else if (!options->pid_count)
		tracker_add_process(&r->pipeline->tracker, r->workload.child);
	for (size_t i = 0; i < options->pid_count; i++)
		live_read_process(r->pipeline, options->pids[i]);
}

static int conclude(struct recording *r)
{
	const struct record_options *options = &r->options;
	bool is_perf_data = options->format == FORMAT_PERF_DATA;

	if (is_perf_data)
		r->pipeline->out = stdout;
	if (options->json || options->format == FORMAT_SUMMARY)
		report_summary(options, &r->status, r->pipeline);
	if (is_perf_data && !r->status.kept && r->out.target >= 0)
		notice("there are no samples, so %s is left as it was", options->output);
	else if (outfile_commit(&r->out) || outfile_flush(&r->out))
		return -1;

	if (options->output || options->format == FORMAT_BRSTACK || is_perf_data)
		report_counts(options, &r->status, stderr);
	report_troubles(options, &r->status);
	pipeline_report_files(r->pipeline);
	if (r->outsiders)
		notice("%llu samples are of processes outside this pid namespace, and have no symbols",
		       r->outsiders);
	if (is_perf_data && options->branch_filter)
		warn_of_broken_ranges(r->pipeline->filter, options->thunks);
	return 0;
}

static int run_session(struct recording *r)
{
	struct record_options *options = &r->options;
	struct pipeline *p = r->pipeline;
	int err = -1;

	if (options->format == FORMAT_PERF_DATA) {
		struct perf_event_attr attr = session_attr(options);

		p->writer = perf_writer_new(p->out, r->out.seekable, &attr, options->event.name,
					    r->argv);
		live_read_kernel(p);
	}
	describe_targets(r);

	r->workload.stdout_taken = !options->output &&
				   (options->format != FORMAT_SUMMARY || options->json);
	r->session = session_start(&r->nlsk, options, r->workload.child);
	if (r->session >= 0) {
		if (!workload_start(&r->workload))
			err = follow(r);
		close(r->session);
	}
	if (p->writer)
		perf_writer_end(p->writer);
	return err ? -1 : conclude(r);
}

static int record(struct recording *r)
{
	static const struct output *const outputs[] = {
		[FORMAT_SUMMARY] = &output_summary,
		[FORMAT_JSON] = &output_samples_json,
		[FORMAT_BRSTACK] = &output_brstack,
		[FORMAT_PERF_DATA] = &output_perf_data,
	};
	const struct record_options *options = &r->options;
	u64 filter = options->branch_filter ? pmudbg_br_filter_complete(options->branch_filter) : 0;
	int err = -1;

	signals_catch();
	if (nlsock_open(&r->nlsk))
		return fail("%s", r->nlsk.problem);
	if (cgroups_resolve(&r->options.filter, &r->nlsk))
		return -1;

	if (!outfile_open(&r->out, options->output)) {
		r->pipeline = pipeline_new(outputs[options->format], r->out.file, filter, true);
		sideband_open(&r->sideband, r->pipeline, options_cpu_wide(options));
		err = run_session(r);
		sideband_close(&r->sideband);
		pipeline_free(r->pipeline);
	}
	return outfile_close(&r->out) ? -1 : err;
}

static int run(struct cli *cli)
{
	struct recording *r = xcalloc(1, sizeof(*r));
	const struct record_options *options = &r->options;
	int status = STATUS_FAILED;

	/* Whole lines, since the command and the next in a pipeline write there too. */
	setlinebuf(stderr);
	r->argv = cli->argv;
	if (!options_parse(&r->options, cli) &&
	    !workload_prepare(&r->workload, options->command, options->pids, options->pid_count) &&
	    !record(r))
		status = STATUS_OK;

	nlsock_close(&r->nlsk);
	workload_end(&r->workload);
	options_free(&r->options);
	free(r);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample, with branch filters and in-kernel sample filters",
	.operands = "[-- COMMAND...]",
	.runs_command = true,
	.options = record_cli_options,
	.notes =
	"EXPR compares terms with numbers by == != < <= > >= or & (any common bit). A comma is\n"
	"AND; || is OR and binds tighter. 'cgroup == PATH' and != match one cgroup exactly, and\n"
	"'cgroup under PATH' matches its whole subtree.\n"
	"  every event:      ip id tid pid cpu time period uid gid cgroup\n"
	"  page faults:      addr\n"
	"  precise events:   addr txn weight weight1 weight2 weight3 mem_op mem_lvl mem_snoop\n"
	"                    mem_remote mem_lock mem_dtlb mem_blk mem_hops\n"
	"\n"
	"  pmudbg record -a -e cycles -j ind_jmp,u --filter 'cgroup == /abc/def' -- sleep 1\n",
	.run = run,
};
