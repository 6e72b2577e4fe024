// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "record/report.h"

#define ERASE_LINE	"\r\033[K"
/* Below this share of the time, the event is said to have been multiplexed. */
#define FULL_TIME	0.99

static void print_totals(const struct session_status *status, FILE *out)
{
	fprintf(out, "%llu samples seen: %llu kept, %llu filtered, %llu lost", status->seen,
		status->kept, status->filtered, status->lost);
}

void report_counts(const struct record_options *options, const struct session_status *status,
		   FILE *out)
{
	put_printable(options->event.name, out);
	fputs(": ", out);
	print_totals(status, out);
	fputc('\n', out);

	for (unsigned int i = 0; i < options->filter.program.clause_count; i++) {
		char *clause = filter_clause_text(&options->filter, i);

		fprintf(out, "%9llu dropped by ", status->dropped[i]);
		put_printable(clause, out);
		fputc('\n', out);
		free(clause);
	}
}

void report_progress(const struct session_status *status)
{
	fputs(ERASE_LINE, stderr);
	if (status)
		print_totals(status, stderr);
	fflush(stderr);
}

static void add_counts(struct json *json, const struct record_options *options,
		       const struct session_status *status)
{
	json_add_text(json, "record", "summary");
	json_add_text(json, "event", options->event.name);
	json_add_int(json, "seen", (s64)status->seen);
	json_add_int(json, "kept", (s64)status->kept);
	json_add_int(json, "filtered", (s64)status->filtered);
	json_add_int(json, "lost", (s64)status->lost);

	json_open_array(json, "clauses");
	for (unsigned int i = 0; i < options->filter.program.clause_count; i++) {
		json_open_object(json, NULL);
		json_take_text(json, "clause", filter_clause_text(&options->filter, i));
		json_add_int(json, "dropped", (s64)status->dropped[i]);
		json_close(json);
	}
	json_close(json);

	json_add_int(json, "throttled", (s64)status->throttled);
	json_add_int(json, "errors", status->errors);
	json_add_int(json, "time_enabled", (s64)status->time_enabled);
	json_add_int(json, "time_running", (s64)status->time_running);
	json_add_cpus(json, "cpus_offlined", &status->left);
	json_add_cpus(json, "cpus_joined", &status->joined);
	json_add_cpus(json, "cpus_failed", &status->failed);
}

void report_summary(const struct record_options *options, const struct session_status *status,
		    const struct pipeline *pipeline)
{
	struct summary_view view = { .out = pipeline->out, .top = options->top };
	struct json json;

	if (options->json) {
		view.json = &json;
		json_begin(&json, view.out, JSON_LINE);
		add_counts(&json, options, status);
	} else {
		report_counts(options, status, view.out);
		if (status->kept)
			fputc('\n', view.out);
		if (status->kept && !pipeline->summary.total)
			fputs("No sample holds a branch that -j selects.\n", view.out);
	}

	/* Samples that went into a perf.data were not placed. */
	if (!pipeline->output->needs_no_places && options->branch_filter)
		summary_show_sites(&pipeline->summary, &view);
	else if (!pipeline->output->needs_no_places)
		summary_show_symbols(&pipeline->summary, &view);
	if (options->json)
		json_end(&json);
}

static void notice_cpus(const struct cpulist *cpus, const char *what)
{
	char *name = cpulist_name(cpus);

	if (cpulist_count(cpus))
		notice("%s %s", name, what);
	free(name);
}

void report_troubles(const struct record_options *options, const struct session_status *status)
{
	double running = (double)status->time_running, enabled = (double)status->time_enabled;
	u64 rate = read_max_sample_rate();

	if (options->branch_filter && status->kept && status->counts_branches && !status->branches)
		notice("warning: the kernel gave no branch record with any of %llu samples; if -j any gives none either, 'pmudbg doctor --active' tells whether the LBR works",
		       status->kept);
	if (rate && rate < options->max_rate)
		notice("kernel.perf_event_max_sample_rate fell from %llu to %llu during the session, for all users: the kernel lowers it when sampling interrupts take too long. To put it back, run 'sysctl kernel.perf_event_max_sample_rate=%llu'",
		       options->max_rate, rate, options->max_rate);
	if (status->lost)
		notice("%llu samples were lost to a full buffer; raise -m, sample less often, or read faster",
		       status->lost);
	if (status->throttled)
		notice("the kernel throttled the event %llu times; sample less often, or raise kernel.perf_event_max_sample_rate",
		       status->throttled);
	if (status->errors)
		notice("the event fell into error on %u CPUs or threads, and stopped there: it is pinned, and another user holds its counter or the LBR; 'pmudbg dump' names them",
		       status->errors);
	else if (running < FULL_TIME * enabled)
		notice("the event was on the hardware for only %.0f%% of the time: it shares a counter or the LBR ('pmudbg dump' names the others), or some cores lack it",
		       100 * running / enabled);

	notice_cpus(&status->left, "went offline, and gave no samples meanwhile");
	notice_cpus(&status->joined, "came online and joined the session");
	notice_cpus(&status->failed, "could not be sampled for all or part of the session");
}
