// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <unistd.h>

#include "pmu/units.h"
#include "source/input.h"
#include "source/log/infer.h"
#include "source/log/pstore.h"
#include "source/saved/embedded.h"
#include "source/saved/trace.h"

/* Longer than a slow serial console takes for a line. */
#define PAUSE_MS	300
/* What may stand above a pasted dump in text form. */
#define TEXT_DUMP_LINES	1000
#define PERF_MAGIC	"PERFILE2"
#define ESCAPE		0x1b

/* The heading of a PMU in the text form. */
static bool is_text_dump(const char *line, size_t length)
{
	return length < 200 && memmem(line, length, " general ", strlen(" general ")) &&
	       memmem(line, length, " bits, ", strlen(" bits, "));
}

void input_print_assumptions(struct printer *out, const struct snapshot *about)
{
	if (about->nr_assumptions)
		print_words(out, "\nAssumed:\n");
	print_open_array(out, "assumptions");
	array_for_each(text, about->assumptions, about->nr_assumptions)
		print_paragraph(out, NULL, *text, 4, "  -");
	print_close(out);
}

static void take_saved(struct input *input, struct snapshot *snap, enum message_kind *kinds)
{
	struct snapshot *about = &input->about;

	if (!input->count) {
		about->source = snap->source;
		about->kernel = snap->kernel ? xstrdup(snap->kernel) : NULL;
		about->time = snap->time ? xstrdup(snap->time) : NULL;
	}
	for (size_t i = 0; i < snap->nr_assumptions; i++)
		infer_assume(about, "%s", snap->assumptions[i]);
	cpulist_merge(&about->unresponsive, &snap->unresponsive);
	input->count += !!cpulist_count(&snap->unresponsive);
	input->count += input->takes_sysfs && snap->source == SOURCE_SYSFS;
	if (input->model.name)
		notice("%s: a saved dump describes its own CPUs, so --model was not used",
		       input->name);
	for (size_t i = 0; kinds && i < snap->nr_cpus; i++) {
		struct snapshot one = { .source = SOURCE_LOG, .cpus = &snap->cpus[i], .nr_cpus = 1 };

		one.cpus->cpu_unknown |= kinds[i] != MESSAGE_NONE;
		log_pass_snapshot(input, &one, kinds[i]);
	}
	if (snap->nr_cpus && !kinds)
		log_pass_snapshot(input, snap, MESSAGE_NONE);
	snapshot_swap_units(about, snap);
	if (!about->settings) {
		about->settings = snap->settings;
		snap->settings = NULL;
	}
	if (!about->facts.set) {
		about->facts = snap->facts;
		snap->facts = (struct facts){};
	}
	snapshot_free(snap);
	free(kinds);
}

/* Removes the terminal's control sequences, which grep and dmesg put even inside words. */
struct colour_filter {
	enum { PLAIN, AFTER_ESCAPE, IN_SEQUENCE } state;	/* a wrap may fall inside one */
	char *text;
	size_t size;
};

static const char *remove_colours(struct colour_filter *filter, const char *line, size_t *length)
{
	size_t kept = 0;

	if (filter->state == PLAIN && !memchr(line, ESCAPE, *length))
		return line;
	if (filter->size <= *length) {
		filter->size = 2 * *length + 1;
		filter->text = xcheck(realloc(filter->text, filter->size));
	}

	for (size_t i = 0; i < *length; i++) {
		char c = line[i];

		if (c == ESCAPE)
			filter->state = AFTER_ESCAPE;
		else if (filter->state == PLAIN || c == '\r')
			filter->text[kept++] = c;
		else if (filter->state == AFTER_ESCAPE && (c == '[' || c == '('))
			filter->state = IN_SEQUENCE;
		else if (filter->state == AFTER_ESCAPE || c < ' ' || c >= '@')
			filter->state = PLAIN;
	}
	*length = kept;
	return filter->text;
}

/* As with cat /dev/kmsg, the input may never end. */
static void await_input(const struct lines *in, struct log *log)
{
	struct pollfd ready = { .fd = in->fd, .events = POLLIN };

	if (in->start < in->end || in->ended || poll(&ready, 1, 0))
		return;
	fflush(stdout);
	if (poll(&ready, 1, PAUSE_MS))
		return;
	log_settle(log);
	fflush(stdout);
}

struct reader {
	struct input *input;
	struct log *log;
	struct pstore parts;
	struct lines in;	/* of the last file, whose name lasts */
	const char *advice;	/* if nothing is found */
	bool unended, binary;
};

static int read_file(struct reader *r, const char *path)
{
	struct input *input = r->input;
	struct colour_filter colours = {};
	struct saved_trace trace = {};
	struct embedded saved = { .takes_results = input->takes_results };
	struct lines *in = &r->in;
	const char *line;
	int ret = 0;

	if (lines_open(in, path))
		return -1;
	input->name = input->name ? "pstore's parts" : in->name;
	if (isatty(in->fd))
		notice("paste a log or a saved dump, then press Ctrl-D");

	r->binary = lines_is_binary(in);
	if (r->binary && in->end > strlen(PERF_MAGIC) && starts_with(in->buffer, PERF_MAGIC))
		r->advice = "it is a perf.data, which 'pmudbg classify' reads";

	while (ret >= 0 && (line = lines_next_part(in))) {
		size_t length = in->length;
		struct snapshot snap;
		bool has_json;
		int traced;

		r->unended = in->ended && line + length == in->buffer + in->end;
		line = remove_colours(&colours, line, &length);
		if (in->number <= TEXT_DUMP_LINES && !r->advice && is_text_dump(line, length))
			r->advice = "it is the text of 'pmudbg dump', which leaves registers out; save the dump with 'pmudbg dump --json'";

		has_json = saved.whole || memchr(line, '{', length);
		traced = has_json && !saved.is_dump ? saved_trace_add_line(&trace, input, line, length) : 0;
		ret = has_json && !traced ? embedded_add_line(&saved, in, line, length, &snap) : 0;
		if (ret > 0)
			take_saved(input, &snap, saved.kinds);
		else if (traced < 0)
			log_add_damage(r->log, in->number);
		else if (!ret && !traced && !saved.is_dump)
			pstore_add_line(&r->parts, r->log, line, length, in->number);
		r->unended &= !ret && !traced;
		if (input->streaming)
			await_input(in, r->log);
	}
	if (!in->number)
		r->advice = "it is empty; if it comes from dmesg or journalctl, run that as root";
	free(colours.text);

	if (embedded_end(&saved, in))
		ret = -1;
	return lines_close(in) ?: min(ret, 0);
}

int input_read(struct input *input, const char *path)
{
	struct reader r = { .input = input, .log = log_begin(input) };
	const char *advice;
	bool binary;
	int err;

	input->about.source = SOURCE_LOG;
	input->name = NULL;
	err = read_file(&r, path);
	for (size_t i = 0; !err && i < input->nr_parts; i++)
		err = read_file(&r, input->parts[i]);
	advice = input->about.source != SOURCE_SYSFS ? r.advice :
		 "it was saved with --no-module, so it has no registers; doctor and diff read it";
	binary = r.binary;
	pstore_flush(&r.parts, r.log);
	log_end(r.log, r.unended && !advice && !binary);
	if (err)
		return -1;
	if (binary && input->count)
		notice("%s starts with bytes that are not text, so messages may be hidden in it",
		       input->name);
	else if (binary && !advice)
		return lines_refuse_binary(&r.in);
	if (input->count || (input->kernel_log && !input->registers_only && !advice))
		return 0;

	if (advice)
		return fail("%s: no PMU dump found; %s", input->name, advice);
	if (input->other_msr)
		return fail("%s: no PMU dump found; its message about MSR 0x%llx names no register of a core PMU%s%s",
			    input->name, input->other_msr,
			    input->overlap ? " on this CPU, but " : "", input->overlap ?: "");
	if (input->has_messages)
		return fail("%s: no PMU dump found; it has messages that name no register, which 'pmudbg doctor' explains",
			    input->name);
	if (!input->registers_only)
		return fail("%s: no PMU dump found, and no message about a PMU; doctor reads a kernel log (dmesg, journalctl -k), the counts of perf stat, perf's errors, ftrace's MSR events, and the JSON of pmudbg's dump, catch and trace",
			    input->name);
	return fail("%s: no PMU dump found; expected a kernel log, as from dmesg or 'journalctl -k', with lines such as 'CPU#0: ctrl: ...' from SysRq-p, or the output of 'pmudbg dump --json'",
		    input->name);
}

void input_read_lines(struct input *input, char *const *lines, size_t count)
{
	struct log *log = log_begin(input);

	for (size_t i = 0; i < count; i++)
		log_add_line(log, lines[i], strlen(lines[i]), i + 1);
	log_end(log, false);
}

void unreadable_add(struct unreadable *list, const char *path)
{
	char *error = xstrdup(failure());

	if (strstr(error, path) || !strcmp(path, "-"))
		notice("%s", error);
	else
		notice("%s: %s", path, error);
	*array_push(list->files, list->count) = (struct unreadable_file){ path, error };
}

void unreadable_print(struct printer *out, const struct unreadable *list)
{
	print_open_array(out, "unreadable");
	array_for_each(file, list->files, list->count) {
		print_open_row(out, NULL);
		print_text(out, "file", file->path, NULL);
		print_text(out, "error", file->error, NULL);
		print_close(out);
	}
	print_close(out);
}

void unreadable_free(struct unreadable *list)
{
	array_for_each(file, list->files, list->count)
		free(file->error);
	free(list->files);
}
