// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "input/embedded.h"
#include "input/infer.h"
#include "input/log.h"
#include "snapshot/saved.h"

/* Files that hold a log, but not as text that can be searched. */
static const struct {
	const char *magic, *advice;
} packings[] = {
	{ "\x1f\x8b", "it is compressed, so pipe it through zcat" },
	{ "\3757zXZ", "it is compressed, so pipe it through xzcat" },
	{ "\x28\xb5\x2f\xfd", "it is compressed, so pipe it through zstdcat" },
	{ "\xff\xfe", "it is UTF-16, so pipe it through 'iconv -f UTF-16'" },
	{ "\xfe\xff", "it is UTF-16, so pipe it through 'iconv -f UTF-16'" },
	{ "LPKSHHRH", "it is a binary journal, so read it with 'journalctl --file'" },
};

static const char *packing_advice(const char *start, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(packings); i++)
		if (length >= strlen(packings[i].magic) &&
		    !memcmp(start, packings[i].magic, strlen(packings[i].magic)))
			return packings[i].advice;
	return NULL;
}

void input_found(struct input *input, struct snapshot *snap, enum message_kind message)
{
	if (input->registers_only && message >= MESSAGE_NO_PMU)
		return;
	input->count++;
	input->found(input->data, snap, message);
}

static void take_saved(struct input *input, struct snapshot *snap)
{
	struct snapshot *about = &input->about;

	if (!input->count) {
		about->source = snap->source;
		about->kernel = snap->kernel ? xstrdup(snap->kernel) : NULL;
		about->time = snap->time ? xstrdup(snap->time) : NULL;
	}
	for (size_t i = 0; i < snap->nr_assumptions; i++)
		assume(about, "%s", snap->assumptions[i]);
	if (input->model.name)
		notice("%s: a saved dump describes its own CPUs, so --model was not used",
		       input->name);
	if (snap->nr_cpus)
		input_found(input, snap, MESSAGE_NONE);
	snapshot_free(snap);
}

static int report_nothing(const struct input *input, const char *advice)
{
	if (input->other_msr)
		return fail("%s: no PMU dump found; its message about MSR 0x%llx names no register of a core PMU",
			    input->name, input->other_msr);
	return fail("%s: no PMU dump found; %s", input->name, advice ?:
		    "expected lines such as 'CPU#0: ctrl: ...' from SysRq-p, an \"unchecked MSR access\" or \"BIOS has corrupted\" line, or the output of 'pmudbg dump --json'");
}

int input_read(struct input *input, const char *path)
{
	struct embedded saved = {};
	const char *line, *advice = NULL;
	struct lines in;
	struct log *log;
	int err = 0;

	input->about.source = SOURCE_LOG;
	if (lines_open(&in, path))
		return -1;
	input->name = in.name;
	if (isatty(in.fd))
		notice("paste a log or a saved dump, then press Ctrl-D");

	log = log_begin(input);
	while (!err && (line = lines_next_part(&in))) {
		struct snapshot snap;

		if (in.number == 1 && !advice)
			advice = packing_advice(line, in.length);
		err = embedded_add_line(&saved, &in, line, in.length, &snap);
		if (err > 0)
			take_saved(input, &snap);
		else if (!err && !saved.is_dump)
			log_add_line(log, line, in.length, in.number);
		err = min(err, 0);
	}
	log_end(log);
	err |= embedded_end(&saved, &in);
	err |= lines_close(&in);
	return err ?: input->count ? 0 : report_nothing(input, advice);
}
