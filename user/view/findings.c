// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "explain/doctor/examine.h"
#include "util/print.h"
#include "view/findings.h"

#define TEXT_COLUMN	12
#define MAX_FILES_NAMED	20

/* JSON has it as one string, and the text has a paragraph for each piece. */
static void print_evidence(struct printer *out, const struct finding *finding)
{
	char *all = NULL;

	for (size_t i = 0; i < finding->nr_evidence; i++) {
		text_append(&all, "; ", finding->evidence[i]);
		if (!out->as_json)
			print_folded(TEXT_COLUMN, i ? "" : "  Evidence:", finding->evidence[i]);
	}
	print_text(out, "evidence", all, NULL);
	free(all);
}

static void print_repeats(struct printer *out, const struct repeats *repeats)
{
	bool once = repeats->count == 1;
	char *text;

	if (!repeats->count)
		return;
	print_int(out, "count", (s64)repeats->count, NULL);
	print_text(out, "first", *repeats->first ? repeats->first : NULL, NULL);
	print_text(out, "last", *repeats->last ? repeats->last : NULL, NULL);

	text = once ? xstrdup("once") : xasprintf("%lu times", repeats->count);
	if (*repeats->first)
		text_append(&text, once ? ", at " : ", first at ", repeats->first);
	if (*repeats->last && !once)
		text_append(&text, ", last at ", repeats->last);
	if (!out->as_json)
		print_folded(TEXT_COLUMN, "  Logged:", text);
	free(text);
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* "a.json, b.json and 7 more" */
static char *format_files(const struct finding *finding, size_t most)
{
	size_t named = min(most, finding->nr_files);
	char *text = NULL;

	for (size_t i = 0; i < named; i++)
		text_append(&text, ", ", finding->files[i]);
	if (named < finding->nr_files)
		text_take(&text, " ", xasprintf("and %zu more", finding->nr_files - named));
	return text;
}

static void print_heading(const struct finding *finding, size_t nr_read, bool verbose)
{
	static const enum style styles[] = { STYLE_BOLD, STYLE_WARN, STYLE_BAD };
	char *cpus = verbose ? cpulist_name(&finding->cpus) : cpulist_brief(&finding->cpus), *text;
	struct flow flow;

	putchar('\n');
	flow_begin(&flow, stdout, 2, "%s%s: %s%s%s%s", term_style(styles[finding->severity]),
		   severity_name(finding->severity), finding->id, term_style(STYLE_RESET),
		   finding->suspected ? " (suspected)" : "", nr_read || !finding->cpus_unknown ? "," : "");
	if (nr_read)
		flow_add(&flow, STYLE_RESET, "in %zu of %zu file%s", finding->nr_files, nr_read, plural(nr_read));
	else if (!finding->cpus_unknown)
		flow_add(&flow, STYLE_RESET, "%s", cpus);
	flow_break(&flow);
	print_folded(2, "", finding->message);

	if (nr_read) {
		text = format_files(finding, verbose ? SIZE_MAX : MAX_FILES_NAMED);
		print_folded(TEXT_COLUMN, "  Files:", text);
		free(text);
		text = xasprintf("%s%s%s", finding->files[0], finding->cpus_unknown ? "" : ", ",
				 finding->cpus_unknown ? "" : cpus);
		if (finding->nr_files > 1 || !finding->cpus_unknown)
			print_folded(TEXT_COLUMN, "  Shown:", text);
		free(text);
	}
	free(cpus);
}

static void print_finding(struct printer *out, const struct finding *finding)
{
	print_open_object(out, NULL);
	print_text(out, "id", finding->id, NULL);
	print_text(out, "severity", severity_name(finding->severity), NULL);
	print_flag(out, "suspected", finding->suspected, NULL);
	if (out->as_json)
		json_add_cpus(&out->json, "cpus", &finding->cpus);
	if (finding->cpus_unknown)
		print_flag(out, "cpus_unknown", true, NULL);
	print_text(out, "message", finding->message, NULL);
	print_evidence(out, finding);
	print_repeats(out, &finding->repeats);
	print_paragraph(out, "fix", finding->fix, TEXT_COLUMN, "  Fix:");
	if (finding->nr_files) {
		print_open_array(out, "files");
		array_for_each(file, finding->files, finding->nr_files)
			print_text(out, NULL, *file, NULL);
		print_close(out);
	}
	print_close(out);
}

static const char *summary_of(const char *id)
{
	const struct finding_id *known = examine_ids();

	while (known->id && strcmp(known->id, id) != 0)
		known++;
	return known->summary;
}

/* Leaves out words at the end of *@text until it fits. */
static void shorten(char **text, size_t room)
{
	char *blank;

	if (text_columns(*text) <= room)
		return;
	while (text_columns(*text) + strlen("...") > room && (blank = strrchr(*text, ' ')))
		*blank = '\0';
	text_append(text, "", "...");
}

/* Its first sentence, or else what its id means. That of not-checked would not say what. */
static char *format_briefly(const struct finding *finding)
{
	const char *stop = strstr(finding->message, ". "), *summary = summary_of(finding->id);
	char *head = xasprintf("info: %s%s", finding->id, finding->suspected ? " (suspected)" : "");
	char *text = xcheck(strndup(finding->message, stop ? (size_t)(stop + 1 - finding->message) : SIZE_MAX));
	char *line, *cpus = cpulist_brief(&finding->cpus);

	if (finding->nr_files)
		text_take(&head, ", in ", finding->nr_files > 1 ? xasprintf("%zu files", finding->nr_files) :
								  xstrdup(finding->files[0]));
	if (strlen(head) + strlen(": ") + strlen(text) > term_width() && summary &&
	    strcmp(finding->id, "not-checked") != 0) {
		free(text);
		text = xstrdup(summary);
	}
	if (!finding->nr_files && !finding->cpus_unknown &&
	    strlen(head) + strlen(cpus) + strlen(", : ") + strlen(text) <= term_width())
		text_append(&head, ", ", cpus);
	text_take(&head, ": ", text);
	line = printable(head);
	shorten(&line, term_width());
	free(head);
	free(cpus);
	return line;
}

static bool is_partial(const struct findings *findings)
{
	return findings->partial || findings_find(findings, "no-module") ||
	       findings_find(findings, "not-checked");
}

static bool has_unexplained_panic(const struct findings *findings)
{
	array_for_each(finding, findings->list, findings->count)
		if (finding->severity == SEVERITY_INFO && !strcmp(finding->id, "panic"))
			return true;
	return false;
}

static void print_opening(const struct verdict *verdict, const struct findings *ignored)
{
	const struct findings *findings = &verdict->findings;
	size_t errors = findings_count(findings, SEVERITY_ERROR);
	size_t warnings = findings_count(findings, SEVERITY_WARNING);
	bool partial = is_partial(findings) || is_partial(ignored), panic = has_unexplained_panic(findings);
	enum style style = errors ? STYLE_BAD : warnings || panic || verdict->unreadable.count ? STYLE_WARN : STYLE_GOOD;
	struct flow flow;
	char *text = NULL;

	if (errors)
		text = xasprintf("Found %zu error%s", errors, plural(errors));
	if (warnings)
		text_take(&text, " and ", xasprintf("%s%zu warning%s", errors ? "" : "Found ", warnings, plural(warnings)));
	if (!text && !panic) {
		text = xasprintf("No problem found%s", partial ? " in what could be checked" : "");
		if (verdict->nr_read)
			text_take(&text, partial ? " of " : " in ",
				  xasprintf("%zu file%s", verdict->nr_read, plural(verdict->nr_read)));
	} else if (text && verdict->nr_read) {
		text_take(&text, " in ", xasprintf("%zu file%s", verdict->nr_read, plural(verdict->nr_read)));
	}

	flow_begin(&flow, stdout, 0, "%s", "");
	if (text)
		flow_add(&flow, style, "%s.", text);
	if (panic)
		flow_add(&flow, style, "The kernel panicked%s.", text ? "" : ", and the PMU shows no cause");
	if (verdict->unreadable.count)
		flow_add(&flow, STYLE_BAD, "Could not read %zu more.", verdict->unreadable.count);
	if (ignored->count)
		flow_add(&flow, STYLE_RESET, "Ignored %zu finding%s.", ignored->count, plural(ignored->count));
	flow_break(&flow);
	free(text);
}

static void print_background(struct printer *out, const struct verdict *verdict)
{
	const struct findings *findings = &verdict->findings;

	if (findings->nr_summary)
		print_words(out, "\n");
	print_open_array(out, "summary");
	for (size_t i = 0; i < findings->nr_summary; i++)
		print_paragraph(out, NULL, findings->summary[i], TEXT_COLUMN, i ? "" : "Summary:");
	print_close(out);
	input_print_assumptions(out, &verdict->about);
}

static void print_json(const struct verdict *verdict, size_t ignored)
{
	struct printer out;

	print_begin(&out, true);
	print_open_array(&out, "findings");
	array_for_each(finding, verdict->findings.list, verdict->findings.count)
		print_finding(&out, finding);
	print_close(&out);
	print_int(&out, "ignored", (s64)ignored, NULL);
	print_background(&out, verdict);
	if (verdict->nr_read)
		unreadable_print(&out, &verdict->unreadable);
	print_end(&out);
}

/* A panic is why the user came, and what sets the exit status needs its reasons. */
static bool is_brief(const struct finding *finding, const struct verdict_options *options)
{
	return !options->verbose && finding->severity == SEVERITY_INFO && options->fail_on > SEVERITY_INFO &&
	       strcmp(finding->id, "panic") != 0;
}

static void print_findings(const struct verdict *verdict, const struct verdict_options *options)
{
	const struct findings *findings = &verdict->findings;
	size_t guesses = verdict->about.nr_assumptions;
	char *text, *last = NULL;
	struct printer out;

	print_begin(&out, false);
	array_for_each(finding, findings->list, findings->count) {
		if (is_brief(finding, options))
			continue;
		print_heading(finding, verdict->nr_read, options->verbose);
		print_finding(&out, finding);
	}
	if (options->verbose) {
		print_background(&out, verdict);
		return;
	}

	array_for_each(finding, findings->list, findings->count) {
		if (!is_brief(finding, options))
			continue;
		text = format_briefly(finding);
		if (!last || strcmp(text, last) != 0)
			printf("%s%s\n", last ? "" : "\n", text);
		free(last);
		last = text;
	}
	text = last ? xstrdup("each info in full") : NULL;
	free(last);
	if (findings->nr_summary)
		text_append(&text, guesses ? ", " : " and ", "what was looked at");
	if (guesses)
		text_take(&text, " and ", xasprintf("%zu assumption%s", guesses, plural(guesses)));
	if (text) {
		struct flow flow;

		putchar('\n');
		flow_begin(&flow, stdout, 0, "%s", "");
		flow_add(&flow, STYLE_DIM, "-v shows %s.", text);
		flow_break(&flow);
	}
	free(text);
}

static bool is_ignored(const struct verdict_options *options, const struct finding *finding)
{
	array_for_each(id, options->ignore, options->nr_ignore)
		if (!strcmp(*id, finding->id))
			return true;
	return false;
}

int verdict_print(struct verdict *verdict, const struct verdict_options *options)
{
	struct findings *findings = &verdict->findings, ignored = {};
	int status = STATUS_OK;
	size_t kept = 0;

	findings_advise_trace(findings);
	findings_sort(findings);
	array_for_each(finding, findings->list, findings->count) {
		if (is_ignored(options, finding)) {
			*array_push(ignored.list, ignored.count) = *finding;
			continue;
		}
		if (finding->severity >= options->fail_on)
			status = STATUS_FOUND;
		findings->list[kept++] = *finding;
	}
	findings->count = kept;

	if (options->json) {
		print_json(verdict, ignored.count);
	} else {
		print_opening(verdict, &ignored);
		print_findings(verdict, options);
	}
	findings_free(&ignored);
	return verdict->unreadable.count ? STATUS_FAILED : status;
}

void verdict_free(struct verdict *verdict)
{
	findings_free(&verdict->findings);
	snapshot_free(&verdict->about);
	unreadable_free(&verdict->unreadable);
}

int doctor_verdict(const struct snapshot *snap)
{
	struct verdict verdict = { .about = *snap };
	int status;

	examine_snapshot(&verdict.findings, snap, MESSAGE_NONE);
	status = verdict_print(&verdict, &(struct verdict_options){ .verbose = true, .fail_on = SEVERITY_WARNING });
	findings_free(&verdict.findings);
	return status;
}

void view_crash_verdict(const struct snapshot *snap)
{
	struct findings findings = {};

	if (!snap->nr_cpus || !cpu_is_dying(snap->cpus))
		return;
	examine_snapshot(&findings, snap, MESSAGE_NONE);
	array_for_each(finding, findings.list, findings.count) {
		if (strcmp(finding->id, "panic") != 0 && strcmp(finding->id, "hard-lockup") != 0)
			continue;
		putchar('\n');
		print_folded(0, "", finding->message);
	}
	findings_free(&findings);
}
