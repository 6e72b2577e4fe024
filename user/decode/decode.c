// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "commands.h"
#include "core/prose.h"
#include "core/term.h"
#include "decode/single.h"
#include "input/infer.h"
#include "input/input.h"
#include "snapshot/events.h"
#include "snapshot/saved.h"
#include "view/view.h"
#include "view/writes.h"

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
	/* The JSON lists these after the CPUs. */
	struct held_message {
		s64 index;		/* in cpus[] */
		const char *kind;
		char *meaning;
	} *messages;
	struct message *accesses;
	size_t nr_messages, nr_accesses;
	unsigned long nr_omitted;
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

static void print_origin(const char *stamp, enum dump_cause cause)
{
	static const char *const causes[] = {
		[CAUSE_SYSRQ] = "by SysRq-p",
		[CAUSE_STUCK] = "after \"irq loop stuck\"",
	};

	if (!*stamp && !cause)
		return;
	fputs(*stamp ? "Logged at " : "Logged", stdout);
	put_printable(stamp, stdout);
	if (cause)
		printf(" %s", causes[cause]);
	puts(":");
}

static void show_snapshot(const struct snapshot *snap, enum message_kind message, unsigned int view)
{
	char *meaning = message ? message_meaning(message, snap->cpus) : NULL;

	if (snap->source == SOURCE_LOG && snap->nr_cpus == 1)
		print_origin(snap->cpus->stamp, message ? CAUSE_UNKNOWN : snap->cpus->cause);
	if (message) {
		print_folded(0, "", meaning);
		print_register(snap->cpus);
	} else {
		/* Whoever pastes a line wants it explained, even a counter's that is off. */
		view_with_incidents(snap, snap->source == SOURCE_LOG ? VIEW_ALL | VIEW_UNFOLDED : view);
		view_notes(snap, false);
	}
	if (snap->nr_cpus == 1 && snap->cpus->in_handler && !snap->cpus->incident)
		puts("    The interrupt handler printed this, with the global control cleared.");
	if (snap->nr_cpus == 1 && snap->cpus->incomplete)
		puts("    Lines of this dump are missing, so there may be more counters.");
	free(meaning);
}

/* Before each thing that was found. Input that holds none gives no output at all. */
static void begin_item(struct decoder *decoder)
{
	if (decoder->json && !decoder->started)
		saved_begin(&decoder->writer, stdout);
	else if (!decoder->json && decoder->started)
		putchar('\n');
	decoder->started = true;
}

static void on_snapshot(void *data, struct snapshot *snap, enum message_kind message)
{
	struct decoder *decoder = data;

	begin_item(decoder);
	if (!decoder->json) {
		show_snapshot(snap, message, decoder->view);
		return;
	}

	if (message && decoder->nr_messages == MAX_MESSAGES)
		decoder->nr_omitted++;
	else if (message)
		*array_push(decoder->messages, decoder->nr_messages) = (struct held_message){
			.index = (s64)decoder->writer.written,
			.kind = message_def(message)->name,
			.meaning = message_meaning(message, snap->cpus),
		};
	array_for_each(cpu, snap->cpus, snap->nr_cpus)
		saved_add_cpu(&decoder->writer, cpu);
}

static void show_access(const struct message *access)
{
	char *meaning = access_meaning(access), *value = access_value(&access->got, access->boot);

	print_origin(access->stamp.time, CAUSE_UNKNOWN);
	print_folded(0, "", meaning);
	if (value)
		print_folded(2, "", value);
	free(value);
	free(meaning);
}

/* An access is no state of a CPU, so it has no place in cpus[]. */
static void on_access(void *data, const struct message *access)
{
	struct decoder *decoder = data;

	begin_item(decoder);
	if (!decoder->json)
		show_access(access);
	else if (decoder->nr_accesses == MAX_MESSAGES)
		decoder->nr_omitted++;
	else
		*array_push(decoder->accesses, decoder->nr_accesses) = *access;
}

static void add_access(struct json *json, const struct message *access)
{
	const struct captures *got = &access->got;

	json_open_object(json, NULL);
	json_add_text(json, "kind", access->def->name);
	json_take_text(json, "meaning", access_meaning(access));
	json_add_register(json, "register", NULL,
			  &(struct pmudbg_reg){ got->value, got->msr, !got->has_value });
	json_add_bool(json, "refused", access->def->flags & MESSAGE_REFUSED);
	if (got->has_cpu)
		json_add_int(json, "cpu", (s64)got->cpu);
	if (got->has_pid)
		json_add_int(json, "pid", (s64)got->pid);
	json_add_text(json, "comm", access_comm(access));
	json_add_text(json, "stamp", *access->stamp.time ? access->stamp.time : NULL);
	json_close(json);
}

static void end_json(struct decoder *decoder, const struct snapshot *about)
{
	struct json *json = &decoder->writer.json;

	saved_add_about(&decoder->writer, about);
	json_open_array(json, "messages");
	array_for_each(message, decoder->messages, decoder->nr_messages) {
		json_open_object(json, NULL);
		json_add_int(json, "index", message->index);
		json_add_text(json, "kind", message->kind);
		json_take_text(json, "meaning", message->meaning);
		json_close(json);
	}
	json_close(json);

	if (decoder->nr_accesses) {
		json_open_array(json, "accesses");
		array_for_each(access, decoder->accesses, decoder->nr_accesses)
			add_access(json, access);
		json_close(json);
	}
	if (decoder->nr_omitted)
		json_add_int(json, "messages_omitted", (s64)decoder->nr_omitted);
	json_end(json);
	free(decoder->messages);
	free(decoder->accesses);
}

static int decode_register(struct decoder *decoder, struct input *input, char **words)
{
	struct pmudbg_reg reg = {};
	struct log_entry entry = { .cpu = { .regs = &reg, .nr_regs = 1 }, .boot.model = input->model };

	if (parse_register(words[0], &reg.msr))
		return -1;
	if (!parse_hex(words[1], &reg.value))
		return fail("'%s' is not a hexadecimal value of at most 64 bits", words[1]);
	input->about.source = SOURCE_LOG;
	if (reg.value > 9 && !words[1][strspn(words[1], "0123456789")])
		assume(&input->about, "The value was read as hexadecimal.");
	infer_register(&entry, &input->about);

	begin_item(decoder);
	if (decoder->json)
		saved_add_cpu(&decoder->writer, &entry.cpu);
	else
		print_register(&entry.cpu);
	return 0;
}

static int run_decode(struct cli *cli)
{
	struct decoder decoder = {};
	struct input input = {
		.registers_only = true,
		.prompt = true,
		.found = on_snapshot,
		.heard = on_access,
		.data = &decoder,
	};
	int key, err;

	while ((key = cli_next(cli)) != CLI_END) {
		if (key == OPT_ALL)
			decoder.view |= VIEW_ALL;
		else if (key != 'm' || model_option(cli->argument, &input.model))
			return STATUS_FAILED;
	}
	decoder.json = cli->json;

	if (cli->argc == 2)
		err = decode_register(&decoder, &input, cli->argv);
	else if (cli->argc && access(cli->argv[0], F_OK) && is_single(cli->argv[0]))
		err = decode_single(cli->argv[0], &input.model, cli->json);
	else
		err = input_read(&input, cli->argv[0]);
	if (decoder.started && decoder.json)
		end_json(&decoder, &input.about);
	else if (decoder.started)
		print_assumptions(&input.about);
	snapshot_free(&input.about);
	return err ? STATUS_FAILED : STATUS_OK;
}

const struct command decode_command = {
	.name = "decode",
	.summary = "Explain a kernel log, a saved dump, a register or a raw event",
	.operands = "[FILE | MSR [VALUE] | rNNN]",
	.max_operands = 2,
	.options = options,
	.notes = "FILE, or standard input, may be a whole log: its dumps, and its lines about a\n"
		 "register, are found in it. MSR is a name or an address, and without VALUE its\n"
		 "fields are listed. Numbers are hexadecimal. No module is needed.\n",
	.run = run_decode,
};
