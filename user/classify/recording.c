// SPDX-License-Identifier: GPL-2.0
/* classify --elf */
#include "branches/branch-io.h"
#include "branches/sites.h"
#include "classify/classify.h"
#include "classify/fit.h"
#include "classify/stack.h"

#define PERF_DATA_MAGIC	"PERFILE2"

struct recording {
	const struct classify_options *options;
	FILE *out;
	struct programs programs;
	struct tally sites;
	u64 samples, records, untyped;
	unsigned long bad_lines, titles;

	/* Records wait here, so that a wrong file is found out before its types are printed. */
	struct placed_branch batch[2 * STACK_MAX];
	size_t waiting;
};

static bool is_distrusted(const struct recording *recording, struct place place)
{
	const struct program *program = programs_find(&recording->programs, place.image);

	return program && fit_is_hopeless(program);
}

/* A direct branch is proved by its target, and an abort by its flag. */
static void withdraw_unproved(const struct recording *recording, struct placed_branch *record)
{
	const u32 proved = BIT(PMUDBG_BR_COND) | BIT(PMUDBG_BR_JMP) | BIT(PMUDBG_BR_CALL) |
			   BIT(PMUDBG_BR_ZERO_CALL) | BIT(PMUDBG_BR_ABORT);

	if (is_distrusted(recording, record->to))
		record->to = (struct place){ NULL, record->branch.to };
	if (!is_distrusted(recording, record->from))
		return;
	record->from = (struct place){ NULL, record->branch.from };
	if (!(proved & BIT(record->branch.type))) {
		record->branch.type = PMUDBG_BR_UNKNOWN;
		record->branch.flags &= ~PMUDBG_BR_F_DISAGREE;
	}
}

static void put_record(struct recording *recording, const struct placed_branch *record)
{
	if (recording->options->summary) {
		sites_add(&recording->sites, &record->branch, record->from, record->to);
	} else if (recording->options->json) {
		struct json json;

		json_begin(&json, recording->out, JSON_LINE);
		json_add_branch(&json, &record->branch, record->from, record->to);
		json_end(&json);
	} else {
		branch_print(&record->branch, record->from, record->to, recording->out);
	}
}

static void flush_batch(struct recording *recording)
{
	u64 filter = recording->options->filter;
	bool hopeless = false;

	for (size_t i = 0; i < recording->programs.count; i++) {
		fit_warn(&recording->programs.list[i]);
		hopeless |= fit_is_hopeless(&recording->programs.list[i]);
	}
	for (size_t i = 0; i < recording->waiting; i++) {
		struct placed_branch *record = &recording->batch[i];

		if (hopeless)
			withdraw_unproved(recording, record);
		recording->untyped += record->branch.type == PMUDBG_BR_UNKNOWN;
		if (filter == PMUDBG_FILTER_ALL || pmudbg_filter_match(filter, &record->branch))
			put_record(recording, record);
	}
	recording->waiting = 0;
}

static void take_sample(struct recording *recording, const struct script_line *sample)
{
	int pid = programs_pid(&recording->programs, sample);

	recording->samples++;
	recording->records += sample->count;
	for (size_t done = 0; done < sample->count; done += STACK_MAX) {
		struct placed_branch *stack = recording->batch + recording->waiting;
		size_t count = min(sample->count - done, (size_t)STACK_MAX);

		stack_classify(&recording->programs, pid, sample->records + done, count, stack);
		recording->waiting += recording->options->thunks ? stack_fold(stack, count) : count;
		if (recording->waiting >= STACK_MAX)
			flush_batch(recording);
	}
}

static int read_lines(struct recording *recording, struct lines *in)
{
	struct script_line line = {};
	char *text = lines_next(in);

	if (text && !strncmp(text, PERF_DATA_MAGIC, strlen(PERF_DATA_MAGIC)))
		return fail("%s is a perf.data file; pass it through " PERF_SCRIPT, in->name);

	for (; text && !ferror_unlocked(recording->out); text = lines_next(in)) {
		const char *defect = line_defect(in, text);

		if (defect) {
			report_bad_line(in, &recording->bad_lines, defect);
			continue;
		}
		script_parse(&line, text, in->length);
		if (line.problem)
			report_bad_line(in, &recording->bad_lines, line.problem);
		recording->titles += line.kind == SCRIPT_FOREIGN && !recording->records;

		if (line.kind == SCRIPT_SAMPLE)
			take_sample(recording, &line);
		else
			programs_follow(&recording->programs, &line);
	}
	flush_batch(recording);
	script_free(&line);
	return 0;
}

static void print_summary(const struct recording *recording)
{
	char filter[PMUDBG_FILTER_TEXT_MAX];
	struct json json;

	pmudbg_filter_format(recording->options->filter, filter);
	if (!recording->options->json) {
		fprintf(recording->out, "%llu of %llu records match %s; %llu have no known type\n",
			recording->sites.total, recording->records, filter, recording->untyped);
		sites_print(&recording->sites, 0, recording->out);
		return;
	}

	json_begin(&json, recording->out, JSON_PRETTY);
	json_add_text(&json, "filter", filter);
	json_add_int(&json, "records", recording->records);
	json_add_int(&json, "matched", recording->sites.total);
	json_add_int(&json, "unknown", recording->untyped);
	sites_json(&recording->sites, 0, &json);
	json_end(&json);
}

static int run(struct recording *recording, struct lines *in)
{
	const struct classify_options *options = recording->options;
	int status;

	for (size_t i = 0; i < options->elf_count; i++)
		if (programs_add(&recording->programs, options->elf_paths[i]))
			return STATUS_FAILED;
	if (read_lines(recording, in))
		return STATUS_FAILED;
	if (options->summary)
		print_summary(recording);

	status = fit_conclude(&recording->programs, recording->records);
	if (!recording->records) {
		notice("%s has no branch records; use 'perf record -b', then " PERF_SCRIPT,
		       in->name);
		return recording->samples || recording->bad_lines ? STATUS_FAILED : status;
	}
	/* Text above the first record is reported, but nothing was lost in it. */
	return recording->bad_lines > recording->titles ? STATUS_FAILED : status;
}

int classify_recording(const struct classify_options *options, struct lines *in, FILE *out)
{
	struct recording *recording = xcalloc(1, sizeof(*recording));
	int status;

	recording->options = options;
	recording->out = out;
	status = run(recording, in);
	tally_free(&recording->sites);
	programs_free(&recording->programs);
	free(recording);
	return status;
}
