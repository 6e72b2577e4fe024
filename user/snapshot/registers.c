// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "snapshot/register-table.h"
#include "snapshot/registers.h"

#define NIBBLES		8

static const struct register_def *find_register(u32 msr, unsigned int *index)
{
	for (const struct register_def *def = register_defs; def->name; def++) {
		u32 offset = msr - def->msr;

		if (offset < (u32)def->count * def->stride && !(offset % def->stride)) {
			*index = offset / def->stride;
			return def;
		}
	}
	return NULL;
}

bool register_name(u32 msr, char name[NAME_SIZE])
{
	unsigned int index;
	const struct register_def *def = find_register(msr, &index);

	if (!def)
		snprintf(name, NAME_SIZE, "0x%x", msr);
	else if (def->count > 1)
		snprintf(name, NAME_SIZE, "%s%u", def->name, index);
	else
		snprintf(name, NAME_SIZE, "%s", def->name);
	return def;
}

static const char *skip_prefix(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

bool register_by_name(const char *name, u32 *msr)
{
	name = skip_prefix(skip_prefix(name, "MSR_"), "IA32_");
	/* Linux's headers have these before some names. */
	name = skip_prefix(skip_prefix(name, "CORE_"), "AMD64_");

	for (const struct register_def *def = register_defs; def->name; def++) {
		const char *rest = skip_prefix(name, def->name);
		u64 index = 0;

		if (rest == name || (def->count > 1 ? !parse_u64(rest, &index) : *rest))
			continue;
		if (index < def->count) {
			*msr = def->msr + index * def->stride;
			return true;
		}
	}
	return false;
}

u64 register_moving_bits(u32 msr)
{
	unsigned int index;
	const struct register_def *def = find_register(msr, &index);

	return def ? def->moving : 0;
}

void slot_name(unsigned int slot, char name[NAME_SIZE])
{
	if (slot == PMUDBG_SLOT_LBR)
		snprintf(name, NAME_SIZE, "LBR");
	else
		snprintf(name, NAME_SIZE, "%s%u", slot < PMUDBG_SLOT_FIXED ? "PMC" : "FIXED",
			 slot % PMUDBG_SLOT_FIXED);
}

struct splitter {
	const struct pmudbg_pmu_info *pmu;
	u64 value;
	u64 covered;
	struct field *next;
};

static struct field *add_field(struct splitter *s, unsigned int low, unsigned int width, bool absent)
{
	struct field *field = s->next++;

	field->mask = GENMASK_ULL(low + width - 1, low);
	field->value = (s->value & field->mask) >> low;
	field->absent = absent;
	s->covered |= field->mask;
	return field;
}

static bool lacks_slot(const struct pmudbg_pmu_info *pmu, unsigned int slot)
{
	return pmu && !(pmudbg_counter_slots(pmu) & BIT_ULL(slot));
}

static bool lacks_field(const struct pmudbg_pmu_info *pmu, const struct field_def *def)
{
	if (!pmu || pmudbg_is_amd(pmu))
		return false;
	/* The metrics are fractions of what the slots counter counts. */
	if (!strcmp(def->name, "metrics"))
		return !(pmu->fixed_mask & PMUDBG_FIXED_TOPDOWN);
	return pmu->version < def->since;
}

static void add_slot_bits(struct splitter *s, unsigned int count)
{
	for (unsigned int slot = 0; slot < count; slot++)
		slot_name(slot, add_field(s, slot, 1, lacks_slot(s->pmu, slot))->name);
}

static void add_nibbles(struct splitter *s)
{
	static const struct field_def bits[] = {
		{ "kernel", 0, 1, 0 }, { "user", 1, 1, 0 }, { "any", 2, 1, 3 },
		{ "interrupt", 3, 1, 0 }, { "adaptive", 32, 1, 5 },
	};

	for (unsigned int i = 0; i < NIBBLES; i++) {
		for (const struct field_def *bit = bits; bit < bits + ARRAY_SIZE(bits); bit++) {
			bool absent = lacks_slot(s->pmu, PMUDBG_SLOT_FIXED + i) ||
				      lacks_field(s->pmu, bit);

			snprintf(add_field(s, bit->low + 4 * i, 1, absent)->name, NAME_SIZE,
				 "FIXED%u.%s", i, bit->name);
		}
	}
}

size_t register_fields(const struct pmudbg_pmu_info *pmu, u32 msr, u64 value,
		       struct field fields[MAX_FIELDS])
{
	struct splitter s = { .pmu = pmu, .value = value, .next = fields };
	unsigned int index;
	const struct register_def *def = find_register(msr, &index);

	if (!def || (!def->fields && !def->per_counter))
		return 0;

	if (def->per_counter == PER_COUNTER_NIBBLES)
		add_nibbles(&s);
	else if (def->per_counter)
		add_slot_bits(&s, PMUDBG_MAX_GENERAL +
				  (def->per_counter == PER_COUNTER_BOTH ? PMUDBG_MAX_FIXED : 0));
	for (const struct field_def *field = def->fields; field && field->name; field++)
		snprintf(add_field(&s, field->low, field->width, lacks_field(pmu, field))->name,
			 NAME_SIZE, "%s", field->name);

	*s.next++ = (struct field){ "reserved", ~s.covered, value & ~s.covered, true };
	return s.next - fields;
}

static bool is_slot_bit(const struct field *field)
{
	return (!strncmp(field->name, "PMC", 3) || !strncmp(field->name, "FIXED", 5)) &&
	       !strchr(field->name, '.');
}

/* Prints @field and those after it that fold into it. Returns the last of them. */
static const struct field *print_field(const struct field *field, FILE *out)
{
	const struct field *last = field;
	size_t stem = strcspn(field->name, ".");

	if (field->name[stem]) {
		/* "FIXED1=kernel,user" */
		fprintf(out, "%.*s=%s", (int)stem, field->name, field->name + stem + 1);
		for (; !strncmp(last[1].name, field->name, stem + 1); last++) {
			if (last[1].value && last[1].absent != field->absent)
				break;
			if (last[1].value)
				fprintf(out, ",%s", last[1].name + stem + 1);
		}
	} else if (is_slot_bit(field)) {
		/* "PMC0-3". Each counter that is absent is worth its own mention. */
		while (last[1].value && last[1].name[0] == field->name[0] && !last[1].absent &&
		       !field->absent)
			last++;
		fputs(field->name, out);
		if (last != field)
			fprintf(out, "-%s", strpbrk(last->name, "0123456789"));
	} else if (hweight64(field->mask) == 1) {
		fputs(field->name, out);
	} else {
		fprintf(out, "%s=%#llx", field->name, field->value);
	}
	return last;
}

char *register_format(const struct pmudbg_pmu_info *pmu, u32 msr, u64 value)
{
	struct field fields[MAX_FIELDS];
	size_t count = register_fields(pmu, msr, value, fields), size = 0;
	const char *space = "";
	char *text = NULL;
	FILE *out = must(open_memstream(&text, &size));

	for (const struct field *field = fields; field < fields + count; field++) {
		bool absent = field->absent && field != &fields[count - 1];

		if (!field->value)
			continue;
		fputs(space, out);
		field = print_field(field, out);
		fputs(absent ? "(absent)" : "", out);
		space = " ";
	}
	fclose(out);
	return must(text);
}
