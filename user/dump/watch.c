// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "dump/watch.h"
#include "module/query.h"
#include "view/changes.h"

#define DEFAULT_MS	100
/* How long the last look may take, with its output. */
#define GRACE_SECONDS	1

static volatile sig_atomic_t stopping;

static void on_stop(int number __attribute__((unused)))
{
	if (!stopping)
		alarm(GRACE_SECONDS);
	stopping = 1;
}

/* A reader that takes nothing would keep a write waiting for ever. */
static void on_alarm(int number __attribute__((unused)))
{
	static const char text[] = "pmudbg: nothing reads the output, so the last changes are lost\n";
	struct pollfd out = { .fd = STDOUT_FILENO, .events = POLLOUT };
	struct pollfd err = { .fd = STDERR_FILENO, .events = POLLOUT };

	if (poll(&out, 1, 0) > 0) {
		alarm(GRACE_SECONDS);
		return;
	}
	if (poll(&err, 1, 0) > 0 && write(STDERR_FILENO, text, sizeof(text) - 1) < 0)
		_exit(STATUS_FAILED);
	_exit(STATUS_OK);
}

/* Sleeps, and returns whether a signal has asked for the end. */
static bool pause_or_stop(const struct timespec *interval)
{
	sigset_t stop, before;

	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, &before);
	if (!stopping)
		ppoll(NULL, 0, interval, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return stopping;
}

static void print_changes(const struct snapshot *before, const struct snapshot *after, bool json)
{
	struct changes changes;
	struct timespec now;
	char time[48];
	size_t length;

	changes_find(&changes, before, after, false);
	clock_gettime(CLOCK_REALTIME, &now);
	length = strftime(time, sizeof(time), "%FT%T", gmtime(&now.tv_sec));
	snprintf(time + length, sizeof(time) - length, ".%03ldZ", now.tv_nsec / 1000000);

	if (!json)
		changes_print(&changes, time);
	for (size_t i = 0; json && i < changes.count; i++) {
		struct json line;

		json_begin(&line, stdout, JSON_LINE);
		json_add_text(&line, "time", time);
		json_add_change(&line, &changes.list[i]);
		json_end(&line);
	}
	free(changes.list);
}

int watch_changes(const struct cpulist *cpus, unsigned int interval_ms, bool json)
{
	const unsigned int ms = interval_ms ?: DEFAULT_MS;
	const struct timespec interval = { ms / 1000, ms % 1000 * 1000000L };
	struct snapshot before = {}, after;
	struct module module;
	bool last = false;
	int err;

	/* signal() restarts a write, so that no change is printed by half. */
	signal(SIGINT, on_stop);
	signal(SIGTERM, on_stop);
	signal(SIGALRM, on_alarm);

	err = module_open(&module) ?: query_snapshot(&module, cpus, &before);
	if (!err)
		notice("watching %zu CPU%s every %u ms; Ctrl-C ends", before.nr_cpus,
		       before.nr_cpus == 1 ? "" : "s", ms);
	/* After the signal comes one more look, for what changed just before it. */
	while (!err && !last && !fflush(stdout)) {
		last = pause_or_stop(&interval);
		err = query_snapshot(&module, cpus, &after);
		if (!err)
			print_changes(&before, &after, json);
		snapshot_free(&before);
		before = after;
	}

	if (err)
		notice("%s", module.problem);
	snapshot_free(&before);
	module_close(&module);
	return err ? -1 : 0;
}
