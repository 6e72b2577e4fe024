// SPDX-License-Identifier: GPL-2.0
#include "snapshot/branch-stack.h"
#include "snapshot/events.h"
#include "snapshot/owners.h"
#include "snapshot/pmu-members.h"
#include "snapshot/saved.h"

static void add_flags(struct json_object *parent, const char *key, const char *const *names, u32 flags)
{
	struct json_object *list = json_add_array(parent, key);

	for (unsigned int bit = 0; names[bit]; bit++)
		if (flags & BIT(bit))
			json_add_text(list, NULL, names[bit]);
}

/* A newer module's value that has no name here is kept as a number. */
static void add_enum(struct json_object *parent, const char *key, const char *const *names, u32 value)
{
	for (u32 i = 0; names[i]; i++) {
		if (i == value) {
			json_add_text(parent, key, names[i]);
			return;
		}
	}
	json_add_int(parent, key, value);
}

static void add_pmu(struct json_object *parent, const struct pmudbg_pmu_info *pmu)
{
	struct json_object *object = json_add_object(parent, "pmu");
	char title[PMUDBG_TITLE_SIZE];

	pmudbg_pmu_title(pmu, title, sizeof(title));
	json_add_text(object, "description", title);
	json_add_text(object, "core_type", core_type_name(pmu));
	json_add_text(object, "vendor", pmu->vendor);
	for (const struct pmu_member *member = pmu_members; member->key; member++) {
		u32 value = pmu_member_get(pmu, member);

		if (member->style == MEMBER_ENUM)
			add_enum(object, member->key, member->names, value);
		else if (member->style == MEMBER_FLAGS)
			add_flags(object, member->key, member->names, value);
		else if (member->style == MEMBER_HEX)
			json_add_hex(object, member->key, value);
		else
			json_add_int(object, member->key, value);
	}
}

static void add_fields(struct json_object *parent, const struct pmudbg_pmu_info *pmu,
		       const struct pmudbg_reg *reg)
{
	struct json_object *list = json_add_array(parent, "fields");
	struct field fields[MAX_FIELDS];
	size_t count = reg->faulted || !reg->value ? 0 : register_fields(pmu, reg->msr, reg->value, fields);

	for (const struct field *field = fields; field < fields + count; field++) {
		struct json_object *object;

		if (!field->value)
			continue;
		object = json_add_object(list, NULL);
		json_add_text(object, "name", field->name);
		json_add_hex(object, "value", field->value);
		if (field->absent)
			json_add_bool(object, "absent", true);
	}
}

void json_add_register(struct json_object *parent, const char *key,
		       const struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg)
{
	struct json_object *object = json_add_object(parent, key);
	char name[NAME_SIZE];

	register_name(reg->msr, name);
	json_add_text(object, "name", name);
	json_add_hex(object, "msr", reg->msr);
	if (reg->faulted)
		json_add(object, "value", NULL);
	else
		json_add_hex(object, "value", reg->value);
	add_fields(object, pmu, reg);
}

void json_add_owner(struct json_object *parent, const char *key, const struct owner *owner)
{
	struct json_object *object = json_add_object(parent, key);

	json_add_text(object, "kind", owner_kind_name(owner->kind));
	if (owner->pid)
		json_add_int(object, "pid", owner->pid);
	else
		json_add(object, "pid", NULL);
	json_add_text(object, "comm", owner->comm);
	if (owner->handler)
		json_add_text(object, "handler", owner->handler);
	if (owner->flags)
		add_flags(object, "flags", owner_flag_names, owner->flags);
	if (owner->period)
		json_add_hex(object, "period", owner->period);
}

static void add_counter(struct json_object *list, const struct pmudbg_pmu_info *pmu,
			const struct counter *c)
{
	struct json_object *object = json_add_object(list, NULL);

	json_add_text(object, "name", c->name);
	json_add_bool(object, "counting", c->state == COUNTER_COUNTING);
	json_add_text(object, "state", counter_state_name(c->state));
	json_add_text(object, "event", counter_event_name(pmu, c));
	json_take_text(object, "terms", c->fixed || !c->config ? NULL : event_terms(pmu, c->config));
	json_add_bool(object, "user", c->user);
	json_add_bool(object, "kernel", c->kernel);
	json_add_bool(object, "interrupt", c->interrupt);
	json_add_bool(object, "overflowed", c->overflowed);
	if (c->has_value) {
		json_add_hex(object, "value", c->value);
		json_add_hex(object, "left", c->left);
	} else {
		json_add(object, "value", NULL);
		json_add(object, "left", NULL);
	}
	json_add_owner(object, "owner", c->owner);
}

static void add_lbr(struct json_object *parent, const struct cpu_snapshot *cpu)
{
	struct json_object *object = json_add_object(parent, "lbr");
	enum pmudbg_lbr_state state = cpu_lbr_state(cpu);

	json_add_text(object, "state", lbr_is_known(&cpu->pmu) ? pmudbg_lbr_state_name(state) : "unknown");
	json_take_text(object, "filter", state >= PMUDBG_LBR_STATE_RECORDING ? cpu_lbr_filter(cpu) : NULL);
	json_add_owner(object, "owner", cpu_owner(cpu, PMUDBG_SLOT_LBR));
}

static struct json_object *cpu_json(const struct cpu_snapshot *cpu)
{
	struct json_object *object = must(json_object_new_object()), *list;
	struct counter counters[MAX_COUNTERS];
	size_t count = cpu_counters(cpu, counters);

	json_add_int(object, "cpu", cpu->cpu);
	add_pmu(object, &cpu->pmu);
	list = json_add_array(object, "registers");
	for (size_t i = 0; i < cpu->nr_regs; i++)
		json_add_register(list, NULL, &cpu->pmu, &cpu->regs[i]);
	list = json_add_array(object, "counters");
	for (size_t i = 0; i < count; i++)
		add_counter(list, &cpu->pmu, &counters[i]);
	add_lbr(object, cpu);

	if (cpu->has_active)
		json_add_hex(object, "active", cpu->active);
	if (cpu->in_handler)
		json_add_bool(object, "in_handler", true);
	return object;
}

/* Starts a line for @value and prints it there, whole: mail and diff keep such lines readable. */
static void print_member(FILE *out, const char *key, struct json_object *value)
{
	int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

	if (key)
		fprintf(out, "\"%s\": ", key);
	fputs(must((void *)json_object_to_json_string_ext(value, flags)), out);
}

/* One line for each register and each counter. */
static void print_cpu(FILE *out, struct json_object *cpu)
{
	const char *comma = "";

	json_object_object_foreach(cpu, key, value) {
		fprintf(out, "%s\n      ", comma);
		comma = ",";
		if (!json_object_is_type(value, json_type_array)) {
			print_member(out, key, value);
			continue;
		}
		fprintf(out, "\"%s\": [", key);
		for (size_t i = 0; i < json_object_array_length(value); i++) {
			fprintf(out, "%s\n        ", i ? "," : "");
			print_member(out, NULL, json_object_array_get_idx(value, i));
		}
		fputs("\n      ]", out);
	}
}

void saved_begin(struct saved_writer *writer, FILE *out)
{
	*writer = (struct saved_writer){ .out = out };
	fprintf(out, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"cpus\": [", SAVED_FORMAT,
		SAVED_VERSION);
}

void saved_add_cpu(struct saved_writer *writer, const struct cpu_snapshot *cpu)
{
	struct json_object *object = cpu_json(cpu);

	fprintf(writer->out, "%s\n    {", writer->written++ ? "," : "");
	print_cpu(writer->out, object);
	fputs("\n    }", writer->out);
	json_object_put(object);
}

void saved_end(struct saved_writer *writer, const struct snapshot *snap, struct json_object *extra)
{
	struct json_object *rest = extra ?: must(json_object_new_object()), *list;

	json_add_text(rest, "source", snap->source == SOURCE_LOG ? "log" : "module");
	json_add_text(rest, "kernel", snap->kernel);
	json_add_text(rest, "time", snap->time);
	list = json_add_array(rest, "assumptions");
	for (size_t i = 0; i < snap->nr_assumptions; i++)
		json_add_text(list, NULL, snap->assumptions[i]);

	fputs("\n  ]", writer->out);
	json_object_object_foreach(rest, key, value) {
		fputs(",\n  ", writer->out);
		print_member(writer->out, key, value);
	}
	fputs("\n}\n", writer->out);
	json_object_put(rest);
}

void saved_write(const struct snapshot *snap, FILE *out)
{
	struct saved_writer writer;

	saved_begin(&writer, out);
	for (size_t i = 0; i < snap->nr_cpus; i++)
		saved_add_cpu(&writer, &snap->cpus[i]);
	saved_end(&writer, snap, NULL);
}
