// SPDX-License-Identifier: GPL-2.0
/* The verdict of probe -e, as text and as JSON. */
#include "core/prose.h"
#include "core/term.h"
#include "probe/verdict.h"
#include "schedule/describe.h"

#define TEXT_COLUMN	14

static const char *const verdict_names[] = {
	[VERDICT_FITS]		= "fits",
	[VERDICT_MULTIPLEXED]	= "multiplexed",
	[VERDICT_NEVER]		= "never",
	[VERDICT_REFUSED]	= "refused",
};

static void print_heading(const struct fit *fit, const struct verdict_row *row)
{
	static const enum style styles[] = { STYLE_GOOD, STYLE_WARN, STYLE_BAD, STYLE_BAD };
	char *name = evgroup_format(&fit->trial.list->groups[row->group]);
	char *cpus = cpulist_name(&row->cpus), *label, *text;
	int least = (int)(100 * row->least + 0.5), most = (int)(100 * row->most + 0.5);

	if (row->verdict != VERDICT_MULTIPLEXED)
		text = xasprintf("%s on %s", name, cpus);
	else if (least == most)
		text = xasprintf("%s on %s, for %d%% of the time", name, cpus, least);
	else
		text = xasprintf("%s on %s, for %d%% to %d%% of the time", name, cpus, least, most);
	label = xasprintf("%s%-*s%s", style(styles[row->verdict]), TEXT_COLUMN,
			  verdict_names[row->verdict], style(STYLE_RESET));
	print_folded(TEXT_COLUMN, label, text);
	free(name);
	free(cpus);
	free(label);
	free(text);
}

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

void fit_print_text(const struct fit *fit, const struct verdict_row *worst)
{
	array_for_each(row, fit->rows, fit->nr_rows) {
		const struct verdict_row *next = row + 1;
		char *blockers;

		print_heading(fit, row);
		/* Groups that fare alike share one explanation. */
		if (!row->message || (next < fit->rows + fit->nr_rows &&
				      same_text(row->message, next->message) &&
				      same_text(row->fix, next->fix)))
			continue;

		print_folded(TEXT_COLUMN, "  Why:", row->message);
		blockers = blockers_format(row->blockers, row->nr_blockers);
		if (blockers)
			print_folded(TEXT_COLUMN, "  In the way:", blockers);
		if (row->fix)
			print_folded(TEXT_COLUMN, "  Fix:", row->fix);
		free(blockers);
	}
	putchar('\n');
	array_for_each(note, fit->notes, fit->nr_notes)
		print_folded(TEXT_COLUMN, "Note:", *note);

	printf("Verdict: %s, as %s events", verdict_names[worst->verdict],
	       fit->trial.per_task ? "a task's" : "CPU-wide");
	if (worst->verdict != VERDICT_REFUSED)
		fputs(fit->tried ? ", in a short trial" : ", predicted from the events that are open",
		      stdout);
	puts(".");
}

/* The members that the whole shares with each of its rows. */
static void add_verdict(struct json *json, const struct fit *fit, const struct verdict_row *row)
{
	const struct group_refusal *refusal = &fit->trial.refusals[row->group];

	json_add_text(json, "verdict", verdict_names[row->verdict]);
	json_add_double(json, "share", row->share);
	json_add_double(json, "least_share", row->least);
	json_add_double(json, "most_share", row->most);
	json_add_text(json, "message", row->message);
	json_add_text(json, "fix", row->fix);
	json_add_text(json, "refused_by", refusal->by);
	json_add_text(json, "errno", refusal->error ? errno_name(refusal->error) : NULL);
}

static void add_row(struct json *json, const struct fit *fit, const struct verdict_row *row)
{
	const struct evgroup *group = &fit->trial.list->groups[row->group];

	json_open_object(json, NULL);
	json_one_line(json);
	json_open_array(json, "events");
	array_for_each(member, group->members, group->count)
		json_add_text(json, NULL, member->text);
	json_close(json);
	json_add_cpus(json, "cpus", &row->cpus);
	add_verdict(json, fit, row);
	json_open_array(json, "blockers");
	for (size_t i = 0; i < row->nr_blockers; i++)
		json_add_int(json, NULL, (s64)row->blockers[i]->owner.id);
	json_close(json);
	json_close(json);
}

void fit_print_json(const struct fit *fit, const struct verdict_row *worst)
{
	const struct event_list *others = &fit->others;
	bool *blocks = xcalloc(others->count + 1, sizeof(*blocks));
	struct json json;

	array_for_each(row, fit->rows, fit->nr_rows)
		for (size_t i = 0; i < row->nr_blockers; i++)
			blocks[row->blockers[i] - others->events] = true;

	json_begin(&json, stdout, JSON_PRETTY);
	json_open_object(&json, "fit");
	add_verdict(&json, fit, worst);
	json_add_text(&json, "target", fit->trial.per_task ? "task" : "cpu");
	json_add_text(&json, "method", fit->tried ? "trial" : "prediction");
	json_open_array(&json, "blockers");
	json_one_line(&json);
	for (size_t i = 0; i < others->count; i++)
		if (blocks[i])
			json_add_int(&json, NULL, (s64)others->events[i].owner.id);
	json_close(&json);
	json_open_array(&json, "groups");
	array_for_each(row, fit->rows, fit->nr_rows)
		add_row(&json, fit, row);
	json_close(&json);
	json_open_array(&json, "notes");
	array_for_each(note, fit->notes, fit->nr_notes)
		json_add_text(&json, NULL, *note);
	json_close(&json);
	json_close(&json);

	json_open_array(&json, "events");
	for (size_t i = 0; i < others->count; i++)
		if (blocks[i])
			json_add_open_event(&json, &others->events[i]);
	json_close(&json);
	json_end(&json);
	free(blocks);
}
