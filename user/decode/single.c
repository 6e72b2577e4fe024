// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <strings.h>

#include "core/json.h"
#include "decode/single.h"
#include "input/assume.h"
#include "input/infer.h"
#include "snapshot/events.h"

/* user, kernel, interrupt and enable */
#define SELECTOR_CONTROLS	0x530000

int parse_register(const char *word, u32 *msr)
{
	struct nearest nearest = { .typed = word };
	char name[NAME_SIZE];
	u64 address;

	if (register_by_name(word, msr))
		return 0;
	if (!strncasecmp(word, "MSR_P4_", strlen("MSR_P4_")) ||
	    !strncasecmp(word, "MSR_KNC_", strlen("MSR_KNC_")))
		return fail("%s is of a PMU that is not architectural, which pmudbg does not decode; see Intel's manual",
			    word);
	if (!parse_hex(word, &address) || address != (u32)address) {
		register_offer_names(&nearest);
		return fail("'%s' is no file, and no name or address of a core PMU's register; write one as 0x38f or PERF_GLOBAL_CTRL%s",
			    word, nearest.hint);
	}
	if (!register_name(address, name))
		return fail("MSR %s is no register of a core PMU; addresses are read as hexadecimal",
			    name);
	*msr = address;
	return 0;
}

/* perf's rNNN. Its modifiers do not change the event. */
static bool parse_raw_event(const char *word, u64 *config)
{
	char *digits = must(strndup(word, strcspn(word, ":")));
	bool valid = tolower((u8)*digits) == 'r' && parse_hex(digits + 1, config);

	free(digits);
	return valid;
}

bool is_single(const char *word)
{
	struct nearest nearest = { .typed = word };
	u64 number;
	u32 msr;

	if (strpbrk(word, "./"))
		return false;
	if (parse_raw_event(word, &number) || register_by_name(word, &msr))
		return true;
	if (!strncasecmp(word, "MSR_", strlen("MSR_")) || (isxdigit((u8)*word) && parse_hex(word, &number)))
		return true;
	register_offer_names(&nearest);
	return strchr(word, '_') && *nearest.hint;
}

static void print_field(const struct field *first, const struct field *last)
{
	unsigned int low = __builtin_ctzll(first->mask), high = 63 - __builtin_clzll(last->mask);
	char bits[16];

	if (low == high)
		snprintf(bits, sizeof(bits), "%u", low);
	else
		snprintf(bits, sizeof(bits), "%u-%u", low, high);
	printf("  %-6s %s", bits, first->name);
	if (last != first)
		printf(" to %s, a bit each", last->name);
	puts(first->absent ? " (absent)" : "");
}

static void print_layout(const char *name, u32 msr, const struct field *fields, size_t count)
{
	printf("%s (0x%x)\n", name, msr);
	if (!count)
		puts("  It holds one number, and has no fields.");
	for (const struct field *first = fields, *last; first < fields + count; first = last + 1) {
		last = first;
		while (first->kind == FIELD_SLOT && last[1].kind == FIELD_SLOT &&
		       last[1].slot != PMUDBG_SLOT_FIXED && last[1].absent == first->absent)
			last++;
		print_field(first, last);
	}
}

static void print_layout_json(const char *name, u32 msr, const struct field *fields, size_t count)
{
	struct json json;

	json_begin(&json, stdout, JSON_PRETTY);
	json_open_object(&json, "register");
	json_add_text(&json, "name", name);
	json_add_hex(&json, "msr", msr);
	json_open_array(&json, "fields");
	array_for_each(field, fields, count) {
		json_open_object(&json, NULL);
		json_one_line(&json);
		json_add_text(&json, "name", field->name);
		json_add_hex(&json, "mask", field->mask);
		if (field->absent)
			json_add_bool(&json, "absent", true);
		json_close(&json);
	}
	json_close(&json);
	json_close(&json);
	json_end(&json);
}

static int decode_layout(const char *word, const struct cpu_model *model, bool json)
{
	struct field fields[MAX_FIELDS];
	char name[NAME_SIZE];
	size_t count;
	u32 msr;

	if (parse_register(word, &msr))
		return -1;
	register_name(msr, name);
	count = register_fields(model->name ? &model->pmu : NULL, msr, 0, fields);
	/* The last is "reserved". */
	count -= !!count;
	if (json)
		print_layout_json(name, msr, fields, count);
	else
		print_layout(name, msr, fields, count);
	return 0;
}

static void print_event(const char *name, const char *terms, u64 config,
			const struct snapshot *about, bool as_json)
{
	struct json json;

	if (!as_json) {
		printf("r%04llx  %s\n  cpu/%s/\n", config, name ?: "(no table names this event)", terms);
		print_assumptions(about);
		return;
	}

	json_begin(&json, stdout, JSON_PRETTY);
	json_open_object(&json, "event");
	json_add_text(&json, "name", name);
	json_add_text(&json, "terms", terms);
	json_add_hex(&json, "config", config);
	json_close(&json);
	json_open_array(&json, "assumptions");
	for (size_t i = 0; i < about->nr_assumptions; i++)
		json_add_text(&json, NULL, about->assumptions[i]);
	json_close(&json);
	json_end(&json);
}

static void decode_event(u64 config, const struct cpu_model *model, bool json)
{
	struct pmudbg_reg selector = { .msr = REG_EVTSEL, .value = config };
	struct log_entry entry = { .cpu = { .regs = &selector, .nr_regs = 1 }, .boot.model = *model };
	struct snapshot about = {};
	const struct pmudbg_pmu_info *pmu = &entry.cpu.pmu;
	char *terms;

	if (pmudbg_is_amd(&model->pmu))
		selector.msr = REG_AMD_EVTSEL;
	infer_register(&entry, &about);
	if (!model->name)
		assume(&about, "The event is taken to be Intel's. The same number is another event on AMD.");
	if (config & SELECTOR_CONTROLS)
		assume(&about, "The bits 0x%llx are those of the modes, the interrupt and the enable, which perf sets by itself.",
		       config & SELECTOR_CONTROLS);

	terms = event_terms(pmu, config);
	print_event(event_name(pmu, config), terms, config, &about, json);
	free(terms);
	snapshot_free(&about);
}

int decode_single(const char *word, const struct cpu_model *model, bool json)
{
	u64 config;

	if (!parse_raw_event(word, &config))
		return decode_layout(word, model, json);
	decode_event(config, model, json);
	return 0;
}
