// SPDX-License-Identifier: GPL-2.0
/*
 * With the module's list of events, the verdict is predicted, so that nobody else
 * loses a turn. A trial has the last word where the prediction is in doubt, and
 * confirms that events fit, which disturbs nobody if they do.
 */
#include <sched.h>

#include "core/prose.h"
#include "core/term.h"
#include "probe/trial.h"
#include "probe/verdict.h"
#include "schedule/describe.h"
#include "snapshot/owners.h"
#include "system/kvm.h"

#define TEXT_COLUMN	14
#define ALL_THE_TIME	0.999
#define ORDERS		24

/* What one group meets on some CPUs. */
struct outcome_row {
	size_t group;
	enum verdict verdict;
	struct cpulist cpus;
	double share;		/* on the CPU where that is smallest */
	double least, most;
	bool pinned;
	size_t counters;	/* that it needs */
	const struct open_event *blockers[MAX_BLOCKERS];
	size_t nr_blockers;
	char *message, *fix;
};

struct fit {
	struct fit_request *request;
	struct trial trial;
	struct nl_socket nlsk;
	struct event_source source;

	/* From the module */
	bool listed;
	struct event_list others;
	const struct open_event **visitors;	/* tasks' pinned events */
	size_t nr_visitors;

	/* From the prediction */
	bool doubtful, all_fit, displaces;
	size_t most_groups;		/* that would take turns on one CPU */

	bool tried;
	struct outcome_row *rows;
	size_t nr_rows;
	char **notes;
	size_t nr_notes;
};

static const char *const verdict_names[] = {
	[VERDICT_FITS]		= "fits",
	[VERDICT_MULTIPLEXED]	= "multiplexed",
	[VERDICT_NEVER]		= "never",
	[VERDICT_REFUSED]	= "refused",
};

static void add_note(struct fit *fit, char *note)
{
	*array_push(fit->notes, fit->nr_notes) = note;
}

/* What is there now */

static void list_others(struct fit *fit)
{
	fit->source = (struct event_source){ .nlsk = &fit->nlsk, .filter.cpus = fit->trial.cpus };
	fit->trial.cores = &fit->source.pmus;

	fit->listed = !nlsock_open(&fit->nlsk) && !event_source_open(&fit->source) &&
		      !event_list_query(&fit->source, &fit->others);
	if (!fit->listed) {
		event_list_free(&fit->others);
		event_source_close(&fit->source);
		core_pmus_read(&fit->source.pmus);
		return;
	}

	event_list_explain(&fit->others, NULL);
	fit->doubtful = fit->others.total > fit->others.count;
	array_for_each(event, fit->others.events, fit->others.count)
		if (event->task && event_is_pinned(event) && event_is_enabled(event))
			*array_push(fit->visitors, fit->nr_visitors) = event;
}

/* A task is tried where it runs now, and on one CPU of each other type. */
static void choose_task_cpus(struct trial *trial)
{
	cpulist_add(&trial->cpus, trial->access.cpu);
	array_for_each(pmu, trial->all_pmus.pmus, trial->all_pmus.count) {
		int cpu = pmu->core ? sysfs_pmu_usable_cpu(pmu) : -1;

		if (cpu >= 0 && !cpulist_has(&pmu->cpus, trial->access.cpu))
			cpulist_add(&trial->cpus, cpu);
	}
}

static int choose_target(struct fit *fit)
{
	struct trial *trial = &fit->trial;

	*trial = (struct trial){
		.list = &fit->request->list,
		.cpus = fit->request->cpus,
		.per_task = fit->request->per_task,
	};
	if (sysfs_pmus_read(&trial->all_pmus, SYSFS_ALL_PMUS))
		return -1;
	access_gather(&trial->access);
	if (cpulist_count(&trial->cpus))
		return 0;

	if (!trial->per_task && trial->access.cpu_wide.outcome == OUTCOME_DENIED) {
		trial->per_task = true;
		add_note(fit, xstrdup("CPU-wide events are denied to this process, so these are a task's, as in 'perf stat COMMAND'."));
	}
	if (trial->per_task)
		choose_task_cpus(trial);
	else if (!cpulist_read(&trial->cpus, CPULIST_ONLINE))
		return fail("cannot read %s; name the CPUs with -C", CPULIST_ONLINE);
	return 0;
}

/* The prediction */

static const struct event_queue *queue_of(struct fit *fit, unsigned int cpu)
{
	const struct core_pmu *core = trial_core(&fit->trial, cpu);
	static const struct event_queue empty;

	return core ? event_list_cpu_queue(&fit->others, core, cpu) : &empty;
}

static bool all_have_room(struct placement placement, const struct rotation *rotation)
{
	return rotation_place(&placement, rotation, 0) == rotation->count;
}

static void set_verdict(struct run *run)
{
	if (run->share > ALL_THE_TIME) {
		run->verdict = VERDICT_FITS;
		run->share = 1;
	} else {
		run->verdict = run->share > 0 ? VERDICT_MULTIPLEXED : VERDICT_NEVER;
	}
}

static void shuffle(struct rotation *rotation, unsigned int *seed)
{
	for (size_t i = rotation->count; i > 1; i--) {
		struct demand **other = &rotation->demands[rand_r(seed) % i], *kept = *other;

		*other = rotation->demands[i - 1];
		rotation->demands[i - 1] = kept;
	}
}

/* A group joins a rotation wherever that stands, and its share depends on its neighbours. */
static void find_shares(struct run **runs, size_t count, const struct placement *pinned,
			const struct rotation *ahead, struct rotation *rotation, unsigned int orders)
{
	unsigned int seed = 1;

	for (unsigned int order = 0; order < orders; order++) {
		array_for_each(demand, rotation->demands, rotation->count)
			(*demand)->share = 0;
		demands_rotate(pinned, ahead, rotation);

		for (size_t i = 0; i < count; i++) {
			struct run *run = runs[i];

			run->share += run->demand.share / orders;
			run->least = order ? min(run->least, run->demand.share) : run->demand.share;
			run->most = max(run->most, run->demand.share);
		}
		shuffle(rotation, &seed);
	}
}

/* @runs are those of one CPU. Pinned groups come first, then the CPU's, and then the task's. */
static void predict_cpu(struct fit *fit, struct run **runs, size_t count)
{
	const struct event_queue *queue = queue_of(fit, runs[0]->cpu);
	struct placement pinned = queue->pinned;
	bool per_task = fit->trial.per_task;
	struct rotation rotation = {};

	for (size_t i = 0; i < queue->flexible.count && !per_task; i++)
		*array_push(rotation.demands, rotation.count) = queue->flexible.demands[i];

	array_for_each(run, runs, count) {
		struct demand *demand = &(*run)->demand;

		if ((*run)->pinned || !demand->count)
			demand->share = demand_place(&pinned, demand);
		else
			*array_push(rotation.demands, rotation.count) = demand;
	}
	if (per_task)
		find_shares(runs, count, &pinned, &queue->flexible, &rotation, 1);
	else
		find_shares(runs, count, &pinned, NULL, &rotation, queue->flexible.count ? ORDERS : 1);

	array_for_each(run, runs, count) {
		set_verdict(*run);
		fit->doubtful |= (*run)->demand.doubtful;
		fit->all_fit &= (*run)->verdict == VERDICT_FITS;
	}
	fit->doubtful |= queue->doubtful;
	fit->displaces |= queue->flexible.count && all_have_room(queue->pinned, &queue->flexible) &&
			  !all_have_room(pinned, per_task ? &queue->flexible : &rotation);
	fit->most_groups = max(fit->most_groups,
			       rotation.count + (per_task ? queue->flexible.count : 0));
	free(rotation.demands);
}

static int compare_runs(const void *left, const void *right)
{
	const struct run *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_numbers(a->cpu, b->cpu) ?: compare_numbers(a->group, b->group);
}

static void predict(struct fit *fit)
{
	const struct trial *trial = &fit->trial;
	struct run **runs = xcalloc(trial->nr_runs + 1, sizeof(struct run *));
	size_t end;

	for (size_t i = 0; i < trial->nr_runs; i++)
		runs[i] = &trial->runs[i];
	qsort(runs, trial->nr_runs, sizeof(struct run *), compare_runs);

	fit->all_fit = true;
	for (size_t start = 0; start < trial->nr_runs; start = end) {
		for (end = start; end < trial->nr_runs && runs[end]->cpu == runs[start]->cpu;)
			end++;
		predict_cpu(fit, runs + start, end - start);
	}
	/* Whether they take a CPU's counters depends on where and how much their tasks run. */
	fit->doubtful |= fit->nr_visitors && !trial->per_task;
	free(runs);
}

/* A CPU's pinned event outranks a task's, which perf then gives up for good. */
static bool trial_could_evict(const struct fit *fit)
{
	array_for_each(run, fit->trial.runs, fit->trial.nr_runs)
		if (run->pinned && !fit->trial.per_task)
			return fit->nr_visitors;
	return false;
}

static bool wants_trial(struct fit *fit)
{
	if (!fit->listed || fit->request->trial)
		return true;
	if (trial_could_evict(fit)) {
		add_note(fit, xstrdup("Tasks or guests have pinned events. Pinned events of a CPU come first, and may push those off for good, so no trial was run."));
		return false;
	}
	if (fit->all_fit)
		return !fit->displaces || fit->doubtful;
	return fit->doubtful && trial_can_outlast(&fit->trial, fit->most_groups);
}

static int decide(struct fit *fit)
{
	if (!fit->trial.nr_runs)
		return 0;
	if (fit->listed)
		predict(fit);
	if (!wants_trial(fit))
		return 0;
	fit->tried = true;
	return trial_run(&fit->trial, max(fit->most_groups, fit->trial.list->count));
}

/* Who is in the way */

struct candidates {
	const struct open_event *events[2 * MAX_BLOCKERS];
	size_t count;
};

static void add_holders(struct candidates *candidates, const struct event_queue *queue, bool pinned)
{
	for (size_t i = 0; i < queue->nr_holders; i++)
		if (event_is_pinned(queue->holders[i]) == pinned)
			candidates->events[candidates->count++] = queue->holders[i];
}

static void add_blockers(struct fit *fit, struct outcome_row *row, const struct run *run)
{
	const struct event_queue *queue = queue_of(fit, run->cpu);
	bool per_task = fit->trial.per_task;
	struct candidates candidates = {};

	for (size_t i = 0; i < fit->nr_visitors && !per_task && !run->pinned; i++)
		if (event_place(fit->visitors[i]) == run->cpu && candidates.count < MAX_BLOCKERS)
			candidates.events[candidates.count++] = fit->visitors[i];
	add_holders(&candidates, queue, true);
	if (per_task && !run->pinned)
		add_holders(&candidates, queue, false);
	candidates.count = keep_rivals(candidates.events, candidates.count, &run->demand,
				       run->verdict == VERDICT_NEVER);
	candidates.count = min(candidates.count, (size_t)MAX_BLOCKERS);
	if (!per_task && run->verdict == VERDICT_MULTIPLEXED)
		add_holders(&candidates, queue, false);

	for (size_t i = 0; i < candidates.count && row->nr_blockers < MAX_BLOCKERS; i++)
		row->blockers[row->nr_blockers++] = candidates.events[i];
}

static void add_run(struct fit *fit, size_t first_row, const struct run *run)
{
	struct outcome_row *row = NULL;

	for (size_t i = first_row; i < fit->nr_rows; i++)
		if (fit->rows[i].verdict == run->verdict)
			row = &fit->rows[i];
	if (!row) {
		row = array_push(fit->rows, fit->nr_rows);
		*row = (struct outcome_row){
			.group = run->group,
			.verdict = run->verdict,
			.share = 1,
			.least = 1,
			.pinned = run->pinned,
			.counters = run->demand.count,
		};
	}
	cpulist_add(&row->cpus, run->cpu);
	row->share = min(row->share, run->share);
	row->least = min(row->least, run->least);
	row->most = max(row->most, run->most);
	if (fit->listed && run->verdict != VERDICT_FITS && run->demand.count &&
	    row->nr_blockers < MAX_BLOCKERS)
		add_blockers(fit, row, run);
}

/* Words */

static bool watchdog_is_on(void)
{
	char *text = read_first_line("/proc/sys/kernel/nmi_watchdog");
	bool on = text && strtol(text, NULL, 10) > 0;

	free(text);
	return on;
}

static char *explain_wait(const struct outcome_row *row)
{
	if (row->verdict == VERDICT_MULTIPLEXED)
		return xstrdup("There would be more events than counters, so it would take turns, and its count would be an estimate.");
	if (row->pinned)
		return xstrdup("It is pinned, and finds no room beside the pinned events before it, so perf would give it up.");
	if (row->counters > 1)
		return xasprintf("It needs %zu counters at once, and the events that come first leave it too few. perf stat would show <not counted>.",
				 row->counters);
	return xstrdup("The events that come first hold every counter that it can use. perf stat would show <not counted>.");
}

static void word_wait(const struct fit *fit, struct outcome_row *row)
{
	row->message = explain_wait(row);
	blockers_advise(&row->fix, row->blockers, row->nr_blockers, NULL);
	if (!fit->listed && watchdog_is_on())
		list_append(&row->fix, " ", "The NMI watchdog holds a counter. To free it, run: sysctl kernel.nmi_watchdog=0.");

	if (row->verdict == VERDICT_NEVER && row->counters > 1)
		list_append(&row->fix, " ", row->fix ? "Or use a smaller group." : "Use a smaller group.");
	else if (fit->trial.list->count > 1)
		list_append(&row->fix, " ", row->fix ? "Or ask for fewer events at once." :
						       "Ask for fewer events at once.");
}

static bool has_encodings(const struct evgroup *group)
{
	array_for_each(member, group->members, group->count)
		if (member->event.count)
			return true;
	return false;
}

/* A group that has no run: it was refused, or there was nothing to open. */
static void add_unopened(struct fit *fit, size_t group)
{
	const struct group_refusal *refusal = &fit->trial.refusals[group];
	struct outcome_row *row = array_push(fit->rows, fit->nr_rows);

	*row = (struct outcome_row){ .group = group, .cpus = fit->trial.cpus };
	if (refusal->by) {
		row->verdict = VERDICT_REFUSED;
		row->message = xasprintf("%s (%s; refused by: %s).", refusal->cause,
					 refusal->error ? errno_name(refusal->error) : "a signal",
					 refusal->by);
		row->fix = refusal->fix ? xstrdup(refusal->fix) : NULL;
	} else if (has_encodings(&fit->trial.list->groups[group])) {
		row->verdict = VERDICT_NEVER;
		row->message = xstrdup("Its PMU serves none of these CPUs.");
		row->fix = xstrdup("'pmudbg probe' shows each PMU's CPUs.");
	} else {
		row->share = 1;
		row->least = 1;
		row->most = 1;
	}
}

static void form_rows(struct fit *fit)
{
	const struct run *run = fit->trial.runs, *end = run + fit->trial.nr_runs;

	for (size_t group = 0; group < fit->trial.list->count; group++) {
		size_t first_row = fit->nr_rows;

		for (; run < end && run->group == group; run++)
			add_run(fit, first_row, run);
		for (size_t i = first_row; i < fit->nr_rows; i++)
			if (fit->rows[i].verdict != VERDICT_FITS)
				word_wait(fit, &fit->rows[i]);
		if (fit->nr_rows == first_row)
			add_unopened(fit, group);
	}
}

static void add_notes(struct fit *fit, enum verdict verdict)
{
	if (fit->trial.user_only)
		add_note(fit, xstrdup("This process may not count the kernel, so the events count user mode alone, as they would in perf."));
	if (fit->displaces)
		add_note(fit, xstrdup("Other events, which count all the time now, would have to take turns."));
	if (!fit->listed && (verdict == VERDICT_MULTIPLEXED || verdict == VERDICT_NEVER))
		add_note(fit, xasprintf("Other users of the counters cannot be named: %s.",
					fit->nlsk.problem));
	if (!mediated_vpmu_is_on())
		return;
	if (fit->trial.counts_guests)
		add_note(fit, xstrdup("KVM's mediated vPMU is on. While these events are open, a VM that uses it cannot start: its first vCPU gets EBUSY. The modifier H avoids that."));
	else
		add_note(fit, xstrdup("KVM's mediated vPMU is on. These events stand still while a guest that uses it runs."));
}

/* Output */

static const struct outcome_row *worst_row(const struct fit *fit)
{
	const struct outcome_row *worst = fit->rows;

	array_for_each(row, fit->rows, fit->nr_rows)
		if (row->verdict > worst->verdict ||
		    (row->verdict == worst->verdict && row->share < worst->share))
			worst = row;
	return worst;
}

static void print_heading(const struct fit *fit, const struct outcome_row *row)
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

static void print_text(const struct fit *fit, const struct outcome_row *worst)
{
	array_for_each(row, fit->rows, fit->nr_rows) {
		const struct outcome_row *next = row + 1;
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
static void add_verdict(struct json *json, const struct fit *fit, const struct outcome_row *row)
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

static void add_row(struct json *json, const struct fit *fit, const struct outcome_row *row)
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

static void print_json(const struct fit *fit, const struct outcome_row *worst)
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

static void free_fit(struct fit *fit)
{
	array_for_each(row, fit->rows, fit->nr_rows) {
		free(row->message);
		free(row->fix);
	}
	array_for_each(note, fit->notes, fit->nr_notes)
		free(*note);
	free(fit->rows);
	free(fit->notes);
	free(fit->visitors);
	trial_close(&fit->trial);
	event_list_free(&fit->others);
	event_source_close(&fit->source);
	nlsock_close(&fit->nlsk);
}

int probe_fit(struct fit_request *request)
{
	struct fit fit = { .request = request };
	const struct outcome_row *worst;
	int status = STATUS_FAILED;

	if (choose_target(&fit))
		goto out;
	/* Before any is opened, so that the list has none of our own. */
	list_others(&fit);
	if (trial_open(&fit.trial) || decide(&fit))
		goto out;

	form_rows(&fit);
	worst = worst_row(&fit);
	add_notes(&fit, worst->verdict);
	if (request->json)
		print_json(&fit, worst);
	else
		print_text(&fit, worst);
	status = worst->verdict == VERDICT_FITS ? STATUS_OK : STATUS_FOUND;
out:
	free_fit(&fit);
	return status;
}
