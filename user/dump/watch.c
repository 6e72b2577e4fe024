// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "core/watch.h"
#include "dump/watch.h"
#include "module/query.h"
#include "module/settle.h"
#include "view/changes.h"
#include "view/map.h"

#define CURSOR_HOME	"\033[H"
#define CLEAR_BELOW	"\033[J"

struct live_map {
	struct map_legend legend;
	char *shown;
};

/* A terminal shows the latest map. Anything else gets each map that differs, under its time. */
static void show_map(struct live_map *map, struct snapshot *snap)
{
	char time[WATCH_STAMP_SIZE], *text;

	forget_unsettled_counts(snap);
	text = map_draw(snap, &map->legend);
	if (!map->shown || strcmp(map->shown, text) != 0) {
		watch_stamp(time);
		if (can_redraw())
			printf(CURSOR_HOME CLEAR_BELOW "%s\n%s", time, text);
		else
			printf("%s\n%s\n", time, text);
	}
	free(map->shown);
	map->shown = text;
}

static void print_changes(const struct snapshot *before, const struct snapshot *after, bool json)
{
	struct changes changes;
	char time[WATCH_STAMP_SIZE];

	changes_find(&changes, before, after, false);
	watch_stamp(time);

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

int watch_changes(const struct cpulist *cpus, unsigned int interval_ms, enum dump_format format)
{
	const unsigned int ms = interval_ms ?: WATCH_DEFAULT_MS;
	struct snapshot before = {}, after;
	struct live_map map = {};
	struct nl_socket nlsk;
	bool last = false;
	int err;

	watch_begin();
	err = nlsock_open(&nlsk);
	if (err)
		goto out;
	err = query_snapshot(&nlsk, cpus, &before);
	if (err)
		goto out;

	notice("watching %zu CPU%s every %u ms; Ctrl-C ends", before.nr_cpus,
	       before.nr_cpus == 1 ? "" : "s", ms);
	if (format == FORMAT_MAP)
		show_map(&map, &before);

	/* After the signal comes one more look, for what changed just before it. */
	while (!err && !last && !fflush(stdout)) {
		last = watch_pause(ms);
		err = query_snapshot(&nlsk, cpus, &after);
		if (!err && format == FORMAT_MAP)
			show_map(&map, &after);
		else if (!err)
			print_changes(&before, &after, format == FORMAT_JSON);
		snapshot_free(&before);
		before = after;
	}
out:
	if (err)
		notice("%s", nlsk.problem);
	free(map.shown);
	map_legend_free(&map.legend);
	snapshot_free(&before);
	nlsock_close(&nlsk);
	return err ? -1 : 0;
}
