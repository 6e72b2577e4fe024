// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "core/term.h"
#include "trace/summary.h"

#define MAX_WRITERS	65536

/* One program that uses the msr device, or else one place in the kernel; and one register. */
struct writer {
	struct msr_write first;		/* with one frame; its task is blank if there were several */
	u64 count, failed;
	u64 of_register;		/* the count of all its register's writers */
};

static const char *place(const struct msr_write *write)
{
	if (write->source == PMUDBG_SOURCE_MSR_DEVICE)
		return write->comm;
	return write->stack_size ? write->stack : "";
}

/* A writer begins with its first write, so either may be a key. */
static int compare_writes(const void *left, const void *right)
{
	const struct msr_write *a = left, *b = right;

	if (a->msr != b->msr)
		return compare_numbers(a->msr, b->msr);
	if (a->source != b->source)
		return compare_numbers(a->source, b->source);
	return strcmp(place(a), place(b));
}

static struct writer *find_writer(struct summary *summary, const struct msr_write *write)
{
	struct writer **found, *writer;

	if (summary->last && !compare_writes(summary->last, write))
		return summary->last;
	found = tfind(write, &summary->tree, compare_writes);
	if (found)
		return *found;
	if (summary->nr_writers == MAX_WRITERS)
		return NULL;

	writer = xcalloc(1, sizeof(*writer));
	writer->first = *write;
	writer->first.stack = NULL;
	writer->first.stack_size = 0;
	if (write->stack_size)
		write_add_frame(&writer->first, write->stack);
	must(tsearch(writer, &summary->tree, compare_writes));
	*array_push(summary->writers, summary->nr_writers) = writer;
	return writer;
}

void summary_add(struct summary *summary, const struct msr_write *write)
{
	struct writer *writer = find_writer(summary, write);

	summary->last = writer;
	if (!writer) {
		summary->unranked++;
		return;
	}
	writer->count++;
	writer->failed += !!(write->flags & PMUDBG_WRITE_F_FAILED);

	if (writer->first.pid != write->pid)
		writer->first.pid = 0;
	if (!(write->flags & PMUDBG_WRITE_F_INTERRUPT))
		writer->first.flags &= ~PMUDBG_WRITE_F_INTERRUPT;
	if (strcmp(writer->first.comm, write->comm) != 0)
		*writer->first.comm = '\0';
}

static int compare_ranks(const void *left, const void *right)
{
	const struct writer *a = *(struct writer *const *)left, *b = *(struct writer *const *)right;

	if (a->of_register != b->of_register)
		return compare_numbers(b->of_register, a->of_register);
	if (a->first.msr == b->first.msr && a->count != b->count)
		return compare_numbers(b->count, a->count);
	return compare_writes(a, b);
}

/* The busiest register first, and within each its busiest writer. */
static void rank(struct summary *summary)
{
	struct writer **writers = summary->writers;
	size_t count = summary->nr_writers;

	if (!count)
		return;
	qsort(writers, count, sizeof(struct writer *), compare_ranks);
	for (size_t first = 0, end = 0; first < count;) {
		u64 total = 0;

		for (; end < count && writers[end]->first.msr == writers[first]->first.msr; end++)
			total += writers[end]->count;
		for (; first < end; first++)
			writers[first]->of_register = total;
	}
	qsort(writers, count, sizeof(struct writer *), compare_ranks);
}

static const struct {
	const char *key, *words;
} filters[] = {
	[PMUDBG_TRACE_FILTER_REGISTER] = { "register", "to other registers" },
	[PMUDBG_TRACE_FILTER_CPU]      = { "cpu", "on other CPUs" },
	[PMUDBG_TRACE_FILTER_PERF]     = { "perf", "by perf, which --all shows" },
};

static void add_writer(struct json *json, const struct writer *writer)
{
	const struct msr_write *first = &writer->first;
	char name[NAME_SIZE];

	register_name(first->msr, name);
	json_open_object(json, NULL);
	json_add_hex(json, "msr", first->msr);
	json_add_text(json, "name", name);
	json_add_int(json, "count", (s64)writer->count);
	json_add_int(json, "failed", (s64)writer->failed);
	json_add_text(json, "source", write_source_name(first->source));
	if (first->pid)
		json_add_int(json, "pid", first->pid);
	else
		json_add_null(json, "pid");
	json_add_text(json, "comm", *first->comm ? first->comm : NULL);
	json_add_text(json, "function", first->stack);
	json_close(json);
}

static void print_json(const struct summary *summary, const struct session_status *status, FILE *out)
{
	struct json json;

	json_begin(&json, out, JSON_LINE);
	json_add_text(&json, "record", "summary");
	json_add_int(&json, "seen", (s64)status->seen);
	json_add_int(&json, "kept", (s64)status->kept);
	json_add_int(&json, "filtered", (s64)status->filtered);
	json_add_int(&json, "lost", (s64)status->lost);
	json_open_object(&json, "filtered_by");
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		json_add_int(&json, filters[i].key, (s64)status->dropped[i]);
	json_close(&json);
	json_add_int(&json, "unseen", (s64)status->unseen);

	json_open_array(&json, "writers");
	array_for_each(writer, summary->writers, summary->nr_writers)
		add_writer(&json, *writer);
	json_close(&json);
	json_add_int(&json, "unranked", (s64)summary->unranked);
	json_end(&json);
}

static void print_writer(const struct writer *writer, FILE *out)
{
	const struct msr_write *first = &writer->first;
	char *words = write_format_writer(first);

	fprintf(out, "  %8llu  %s", writer->count, words);
	if (first->stack && first->source != PMUDBG_SOURCE_MSR_DEVICE) {
		fputs(": ", out);
		put_printable(first->stack, out);
	}
	if (writer->failed)
		fprintf(out, " (%llu failed)", writer->failed);
	fputc('\n', out);
	free(words);
}

static void print_text(const struct summary *summary, const struct session_status *status, FILE *out)
{
	u32 msr = 0;

	if (summary->nr_writers)
		fputs("\nWriters, by register:\n", out);
	array_for_each(writer, summary->writers, summary->nr_writers) {
		char name[NAME_SIZE];

		if (msr != (*writer)->first.msr) {
			msr = (*writer)->first.msr;
			register_name(msr, name);
			fprintf(out, "%s%s%s\n", style(STYLE_BOLD), name, style(STYLE_RESET));
		}
		print_writer(*writer, out);
	}
	if (summary->unranked)
		fprintf(out, "%llu more writes came from writers past the limit of %d.\n",
			summary->unranked, MAX_WRITERS);

	fprintf(out, "%sWrites to the PMU: %llu seen, %llu kept, %llu filtered, %llu lost.\n",
		summary->nr_writers ? "\n" : "", status->seen, status->kept, status->filtered,
		status->lost);
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (status->dropped[i])
			fprintf(out, "  Filtered: %llu %s.\n", status->dropped[i], filters[i].words);
	if (status->unseen)
		fprintf(out, "Changes with no write seen: %llu. Suspect firmware, a hypervisor or a driver's own\nWRMSR instruction.\n",
			status->unseen);
}

void summary_print(struct summary *summary, const struct session_status *status, bool json,
		   FILE *out)
{
	rank(summary);
	if (json)
		print_json(summary, status, out);
	else
		print_text(summary, status, out);
}

static void free_writer(void *data)
{
	struct writer *writer = data;

	free(writer->first.stack);
	free(writer);
}

void summary_free(struct summary *summary)
{
	tdestroy(summary->tree, free_writer);
	free(summary->writers);
}
