// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "core/prose.h"
#include "core/term.h"
#include "input/infer.h"
#include "input/input.h"
#include "snapshot/events.h"
#include "snapshot/saved.h"
#include "view/view.h"

#define MAX_MESSAGES	1000

enum { OPT_ALL = CLI_LONG };

static const struct cli_option options[] = {
	MODEL_OPTION,
	{ OPT_ALL, "all", NULL, "show a saved dump's idle counters and zero registers too" },
	{}
};

struct decoder {
	bool json;
	unsigned int view;
	bool started;
	struct saved_writer writer;
	/* The JSON lists the messages after the CPUs. */
	struct held_message {
		size_t index;
		enum message_kind kind;
		char *meaning;
	} *messages;
	size_t nr_messages;
};

static void print_register(const struct cpu_snapshot *cpu)
{
	struct counter counters[MAX_COUNTERS];
	size_t count = cpu_counters(cpu, counters);

	if (cpu->regs->faulted)
		return;
	view_register(&cpu->pmu, cpu->regs, 2);
	for (const struct counter *c = counters; c < counters + count; c++) {
		char *event = c->config ? counter_event(&cpu->pmu, c) : NULL;

		if (event)
			printf("    %-7s %-10s %s\n", c->name, c->enabled ? "enabled" : "off",
			       event);
		else if (c->has_value)
			printf("    %-7s overflows in %llu\n", c->name, c->left);
		free(event);
	}
}

static void print_text(const struct decoder *decoder, const struct snapshot *snap,
		       enum message_kind message)
{
	char *meaning = message ? message_meaning(message, snap->cpus) : NULL;

	if (decoder->started)
		putchar('\n');
	if (message) {
		print_folded(0, "", meaning);
		print_register(snap->cpus);
	} else {
		/* Whoever pastes a line wants it explained, even a counter's that is off. */
		view_snapshot(snap, snap->source == SOURCE_LOG ? VIEW_ALL | VIEW_UNFOLDED :
								 decoder->view);
	}
	if (snap->nr_cpus == 1 && snap->cpus->in_handler)
		puts("    The interrupt handler printed this, with the global control cleared.");
	free(meaning);
}

static void print_json(struct decoder *decoder, const struct snapshot *snap,
		       enum message_kind message)
{
	if (!decoder->started)
		saved_begin(&decoder->writer, stdout);
	if (message && decoder->nr_messages < MAX_MESSAGES)
		*array_push(decoder->messages, decoder->nr_messages) = (struct held_message){
			decoder->writer.written, message, message_meaning(message, snap->cpus)
		};
	for (size_t i = 0; i < snap->nr_cpus; i++)
		saved_add_cpu(&decoder->writer, &snap->cpus[i]);
}

static void end_json(struct decoder *decoder, const struct snapshot *about)
{
	struct json *json = &decoder->writer.json;

	saved_add_about(&decoder->writer, about);
	json_open_array(json, "messages");
	array_for_each(message, decoder->messages, decoder->nr_messages) {
		json_open_object(json, NULL);
		json_add_int(json, "index", (s64)message->index);
		json_add_text(json, "kind", message_name(message->kind));
		json_take_text(json, "meaning", message->meaning);
		json_close(json);
	}
	json_close(json);
	json_end(json);
	free(decoder->messages);
}

static void print_found(void *data, struct snapshot *snap, enum message_kind message)
{
	struct decoder *decoder = data;

	if (decoder->json)
		print_json(decoder, snap, message);
	else
		print_text(decoder, snap, message);
	decoder->started = true;
}

static int parse_register(const char *which, const char *value, struct pmudbg_reg *reg)
{
	char name[NAME_SIZE];
	u64 msr;

	if (!register_by_name(which, &reg->msr)) {
		if (!parse_hex(which, &msr) || msr != (u32)msr)
			return fail("'%s' is no register's name or address; write it as 0x38f or PERF_GLOBAL_CTRL, or give one FILE alone",
				    which);
		if (!register_name(msr, name))
			return fail("MSR %s is no register of a core PMU; addresses are read as hexadecimal",
				    name);
		reg->msr = msr;
	}
	if (!parse_hex(value, &reg->value))
		return fail("'%s' is not a hexadecimal value of at most 64 bits", value);
	return 0;
}

static int decode_register(struct decoder *decoder, struct input *input, char **words)
{
	struct pmudbg_reg reg = {};
	struct draft draft = { .cpu = { .regs = &reg, .nr_regs = 1 }, .model = input->model };

	if (parse_register(words[0], words[1], &reg))
		return -1;
	input->about.source = SOURCE_LOG;
	if (reg.value > 9 && !words[1][strspn(words[1], "0123456789")])
		assume(&input->about, "The value was read as hexadecimal.");
	infer_register(&draft, &input->about);

	if (decoder->json)
		print_json(decoder, &(struct snapshot){ .cpus = &draft.cpu, .nr_cpus = 1 },
			   MESSAGE_NONE);
	else
		print_register(&draft.cpu);
	decoder->started = true;
	return 0;
}

static int run_decode(struct cli *cli)
{
	struct decoder decoder = {};
	struct input input = { .registers_only = true, .found = print_found, .data = &decoder };
	int key, err;

	while ((key = cli_next(cli)) != CLI_END) {
		if (key == OPT_ALL)
			decoder.view |= VIEW_ALL;
		else if (key != 'm' || model_option(cli->argument, &input.model))
			return STATUS_FAILED;
	}
	decoder.json = cli->json;

	err = cli->argc == 2 ? decode_register(&decoder, &input, cli->argv) :
			       input_read(&input, cli->argv[0]);
	if (decoder.started && decoder.json)
		end_json(&decoder, &input.about);
	else if (decoder.started)
		print_assumptions(&input.about);
	snapshot_free(&input.about);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command decode_command = {
	.name = "decode",
	.summary = "Explain a pasted kernel log, a saved dump or one register",
	.operands = "[FILE | MSR VALUE]",
	.max_operands = 2,
	.options = options,
	.notes = "FILE, or standard input, may be a whole log: SysRq-p and \"irq loop stuck\" dumps,\n"
		 "and \"unchecked MSR access\" and \"BIOS has corrupted\" lines, are found in it.\n"
		 "MSR is a name or an address. It and VALUE are hexadecimal. No module is needed.\n",
	.run = run_decode,
};
