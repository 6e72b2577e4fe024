// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <time.h>

#include "dump/watch.h"
#include "module/query.h"
#include "view/changes.h"

#define DEFAULT_MS	100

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
	sigset_t stop;
	int err;

	/* Taken only between looks, so that no change is printed by half. */
	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);

	err = module_open(&module) ?: query_snapshot(&module, cpus, &before);
	if (!err)
		notice("watching %zu CPU%s every %u ms; Ctrl-C ends", before.nr_cpus,
		       before.nr_cpus == 1 ? "" : "s", ms);
	/* After the signal comes one more look, for what changed just before it. */
	while (!err && !last && !fflush(stdout)) {
		last = sigtimedwait(&stop, NULL, &interval) > 0;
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
