// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "branches/branch-io.h"
#include "branches/brstack.h"
#include "record/output.h"
#include "record/report.h"

/*
 * The command may write to the same place. So that it cannot land inside a
 * line, the buffer is flushed after a sample once it is half full.
 */
#define BUFFER_SIZE	(256 << 10)

int output_failed(const struct output *output, int error)
{
	return fail("cannot write %s: %s", output->options->output ?: "the output",
		    strerror(error));
}

int output_open(struct output *output, const struct record_options *options,
		struct tracker *tracker)
{
	/* Only for its owner: samples hold the kernel's and other users' addresses. */
	int fd = options->output ?
		 open(options->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) :
		 fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

	*output = (struct output){ .options = options, .tracker = tracker };
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!output->file)
		return output_failed(output, errno);
	output->buffer = must(malloc(BUFFER_SIZE));
	setvbuf(output->file, output->buffer, _IOFBF, BUFFER_SIZE);
	return 0;
}

static struct place find(struct output *output, const struct pmudbg_sample *sample, u64 address)
{
	return tracker_find(output->tracker, (int)sample->pid, address);
}

static void count_sample(struct output *output, const struct pmudbg_sample *sample)
{
	const struct pmudbg_branch *branch = sample_branches(sample);

	if (!output->options->branch_filter)
		hot_add(&output->tally, find(output, sample, sample->ip));
	for (size_t i = 0; i < sample->branch_count; i++, branch++)
		sites_add(&output->tally, branch, find(output, sample, branch->from),
			  find(output, sample, branch->to));
}

/* A sample's line names no process, so the mapping that was printed last must be its own. */
static void announce(struct output *output, const struct pmudbg_sample *sample, u64 address)
{
	const struct mapping *mapping, *last;

	if (pmudbg_is_kernel_address(address) || !find(output, sample, address).image)
		return;
	mapping = spaces_mapping(&output->tracker->spaces, (int)sample->pid, address);
	last = spaces_mapping(&output->announced, 0, address);
	if (last && last->image == mapping->image &&
	    last->start - last->offset == mapping->start - mapping->offset)
		return;

	spaces_add(&output->announced, 0, mapping);
	brstack_print_mmap((int)sample->pid, mapping->start, mapping->end - mapping->start,
			   mapping->offset, mapping->image->path, output->file);
}

static void print_brstack(struct output *output, const struct pmudbg_sample *sample)
{
	const struct pmudbg_branch *branches = sample_branches(sample);

	for (size_t i = 0; i < sample->branch_count; i++) {
		announce(output, sample, branches[i].from);
		announce(output, sample, branches[i].to);
	}
	brstack_print_sample(sample->ip, branches, sample->branch_count, output->file);
}

static void print_json(struct output *output, const struct pmudbg_sample *sample)
{
	const struct pmudbg_branch *branch = sample_branches(sample);
	struct json json;

	json_begin(&json, output->file, JSON_LINE);
	json_add_text(&json, "record", "sample");
	json_add_int(&json, "cpu", sample->cpu);
	json_add_int(&json, "pid", sample->pid);
	json_add_int(&json, "tid", sample->tid);
	json_add_text(&json, "comm", sample->comm);
	json_add_int(&json, "period", (s64)sample->period);
	json_add_int(&json, "time", (s64)sample->time);
	json_add_hex(&json, "ip", sample->ip);
	/* Reading kallsyms would hold up the stream. */
	if (!pmudbg_is_kernel_address(sample->ip))
		json_add_symbol(&json, "symbol", "offset", find(output, sample, sample->ip));
	if (sample->flags & PMUDBG_SAMPLE_F_ADDR)
		json_add_hex(&json, "addr", sample->addr);

	json_open_array(&json, "branches");
	for (size_t i = 0; i < sample->branch_count; i++, branch++) {
		json_open_object(&json, NULL);
		json_add_branch(&json, branch, find(output, sample, branch->from),
				find(output, sample, branch->to));
		json_close(&json);
	}
	json_close(&json);
	json_end(&json);
}

static void flush(struct output *output)
{
	if (!output->error && (fflush(output->file) || ferror(output->file)))
		output->error = errno ?: EIO;
}

void output_sample(struct output *output, const struct pmudbg_sample *sample)
{
	if (output->options->format == FORMAT_SUMMARY) {
		count_sample(output, sample);
		return;
	}
	if (output->options->format == FORMAT_JSON)
		print_json(output, sample);
	else
		print_brstack(output, sample);
	if (__fpending(output->file) > BUFFER_SIZE / 2)
		flush(output);
}

int output_flush(struct output *output)
{
	flush(output);
	return output->error ? output_failed(output, output->error) : 0;
}

static void print_ranking(const struct output *output, const struct session_status *status)
{
	if (!status->kept)
		return;
	fputc('\n', output->file);
	if (!output->options->branch_filter)
		hot_print(&output->tally, output->options->top, output->file);
	else if (output->tally.total)
		sites_print(&output->tally, output->options->top, output->file);
	else
		fputs("No sample holds a branch that -j selects.\n", output->file);
}

static int print_summary(struct output *output, const struct session_status *status)
{
	const struct record_options *options = output->options;

	if (options->format == FORMAT_JSON) {
		report_json(options, status, output->file);
	} else if (options->format == FORMAT_SUMMARY) {
		report_counts(options, status, output->file);
		print_ranking(output, status);
	}
	if (output_flush(output))
		return -1;

	if (options->output || options->format == FORMAT_BRSTACK)
		report_counts(options, status, stderr);
	report_troubles(status);
	return 0;
}

int output_close(struct output *output, const struct session_status *status)
{
	int err = status ? print_summary(output, status) : -1;

	if (fclose(output->file) && !err)
		err = output_failed(output, errno);
	free(output->buffer);
	spaces_free(&output->announced);
	tally_free(&output->tally);
	return err;
}
