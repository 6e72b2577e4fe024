// SPDX-License-Identifier: GPL-2.0
/* pmudbg record: runs one session, from its start to its summary. */
#include <poll.h>
#include <unistd.h>

#include "commands.h"
#include "core/signals.h"
#include "core/workload.h"
#include "record/cgroup.h"
#include "record/output.h"
#include "record/report.h"

#define BATCH_SIZE	(128 << 10)
/* The longest that a sample waits, when there are too few to wake the tool. */
#define ROUND_MS	250

struct recording {
	struct record_options options;
	struct workload workload;
	struct module module;
	struct tracker tracker;
	struct output output;
	int session;
	struct session_status status;
	u64 batch[BATCH_SIZE / sizeof(u64)];
};

/* Returns how many bytes of samples there were, or -1. */
static ssize_t read_batch(struct recording *r)
{
	ssize_t size = read(r->session, r->batch, sizeof(r->batch));
	u64 gathered_before = r->tracker.gathered;
	const struct pmudbg_sample *sample;

	if (size < 0 && errno != EAGAIN)
		return fail("cannot read samples: %s", strerror(errno));
	size = max(size, (ssize_t)0);

	tracker_gather(&r->tracker);
	for (ssize_t done = 0; done < size; done += sample->size) {
		sample = session_parse_sample((const char *)r->batch + done, size - done);
		if (!sample)
			return fail("a sample is malformed; load the pmudbg.ko that was built with this tool");
		tracker_advance(&r->tracker, sample->time);
		output_sample(&r->output, sample);
	}
	/* A read with room to spare has left no sample from before it. */
	if (size <= BATCH_SIZE - PMUDBG_MAX_SAMPLE_SIZE)
		tracker_advance(&r->tracker, gathered_before);
	return output_flush(&r->output) ?: size;
}

static int read_status(struct recording *r, u8 command)
{
	u32 hotplugs = r->status.hotplugs;

	if (session_status(&r->module, r->session, command, &r->status))
		return -1;
	if (r->status.hotplugs != hotplugs)
		tracker_cpus_changed(&r->tracker);
	return 0;
}

/* Returns 1 when there is more to do, 0 at the end, or -1. */
static int wait_for_samples(struct recording *r)
{
	enum { SESSION, SIDEBAND, WORKLOAD, OUTPUT };
	struct pollfd fds[] = {
		[SESSION] = { .fd = r->session, .events = POLLIN },
		[SIDEBAND] = { .fd = r->tracker.sideband.epoll, .events = POLLIN },
		[WORKLOAD] = { .fd = workload_fd(&r->workload), .events = POLLIN },
		/* A summary writes nothing until the end, so its reader's going would not show. */
		[OUTPUT] = { .fd = fileno(r->output.file) },
	};

	if (!signals_want_end() && poll(fds, ARRAY_SIZE(fds), ROUND_MS) < 0 && errno != EINTR)
		return fail("cannot wait for samples: %s", strerror(errno));
	if (fds[OUTPUT].revents)
		return output_failed(&r->output, EPIPE);
	return !signals_want_end() && !(fds[WORKLOAD].revents && workload_exited(&r->workload));
}

static int follow(struct recording *r)
{
	bool streams_to_terminal = r->options.format != FORMAT_SUMMARY &&
				   isatty(fileno(r->output.file));
	bool live = isatty(STDERR_FILENO) && !streams_to_terminal;
	int more;

	while ((more = wait_for_samples(r)) > 0) {
		if (read_status(r, PMUDBG_CMD_RECORD_GET) || read_batch(r) < 0)
			return -1;
		if (live)
			report_progress(&r->status);
	}
	if (live)
		report_progress(NULL);
	return more;
}

static int stop_and_drain(struct recording *r)
{
	ssize_t size;

	if (read_status(r, PMUDBG_CMD_RECORD_STOP))
		return -1;
	do
		size = read_batch(r);
	while (size > 0);
	return (int)size;
}

/* The output is opened last, so that a session that is refused overwrites nothing. */
static int run_session(struct recording *r)
{
	int err;

	r->session = session_start(&r->module, &r->options, r->workload.child);
	if (r->session < 0)
		return -1;

	err = output_open(&r->output, &r->options, &r->tracker);
	if (!err) {
		err = workload_start(&r->workload) ?: follow(r) ?: stop_and_drain(r);
		err = output_close(&r->output, err ? NULL : &r->status);
	}
	close(r->session);
	return err;
}

static void track_targets(struct recording *r)
{
	if (options_cpu_wide(&r->options))
		tracker_add_everyone(&r->tracker);
	else if (!r->options.pid_count)
		tracker_add(&r->tracker, r->workload.child);
	for (size_t i = 0; i < r->options.pid_count; i++)
		tracker_add(&r->tracker, r->options.pids[i]);
}

static int record(struct recording *r)
{
	int err;

	signals_catch();
	if (module_open(&r->module))
		return fail("%s", r->module.problem);
	if (cgroups_resolve(&r->options.filter, &r->module))
		return -1;

	tracker_open(&r->tracker);
	track_targets(r);
	err = run_session(r);
	tracker_close(&r->tracker);
	return err;
}

static int run(struct cli *cli)
{
	struct recording *r = xcalloc(1, sizeof(*r));
	int err;

	/* Whole lines, since the command and the next in a pipeline write there too. */
	setlinebuf(stderr);
	err = options_parse(&r->options, cli);
	if (!err)
		err = workload_prepare(&r->workload, r->options.command, r->options.pids,
				       r->options.pid_count);
	if (!err)
		err = record(r);

	module_close(&r->module);
	workload_end(&r->workload);
	options_free(&r->options);
	free(r);
	return err ? STATUS_FAILED : STATUS_OK;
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
