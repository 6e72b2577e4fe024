// SPDX-License-Identifier: GPL-2.0
#include "branches/branch-io.h"
#include "core/put.h"

/* Two symbols in which every character needs an escape, and all the rest. */
#define RECORD_TEXT_MAX	(2 * 2 * SYMBOL_NAME_MAX + 512)
#define TYPE_WIDTH	10

int branch_filter_option(u64 *filter, const char *text)
{
	const char *word, *problem;
	u64 given = 0;
	size_t length;

	word = pmudbg_filter_parse(text, &given, &length);
	if (word)
		return fail("unknown branch filter '%.*s'; -j takes " PMUDBG_FILTER_WORDS,
			    (int)length, word);
	if (!given)
		return fail("the branch filter is empty; -j takes " PMUDBG_FILTER_WORDS);
	*filter |= given;
	problem = pmudbg_filter_check(*filter);
	return problem ? fail("-j %s: %s", text, problem) : 0;
}

static __always_inline char *put_flags(char *out, u32 flags, const char *first,
				       const char *between)
{
	for (u32 left = flags; left; left &= left - 1) {
		out = left == flags ? stpcpy(out, first) : stpcpy(out, between);
		out = stpcpy(out, pmudbg_branch_flag_name(__builtin_ctz(left)) ?: "unknown");
	}
	return out;
}

static char *put_end(char *out, u64 address, struct place place)
{
	const struct symbol *symbol = place_symbol(place);

	out = put_hex(out, address);
	if (!symbol)
		return out;
	out = mempcpy(put_literal(out, " <"), symbol->name, symbol->length);
	if (place.address != symbol->start)
		out = put_hex(put_literal(out, "+"), place.address - symbol->start);
	return put_literal(out, ">");
}

void branch_print(const struct pmudbg_branch *branch, struct place from, struct place to, FILE *out)
{
	const char *type = pmudbg_branch_type_name(branch->type);
	char text[RECORD_TEXT_MAX], *end;

	memset(stpcpy(text, type), ' ', TYPE_WIDTH);
	end = put_end(text + TYPE_WIDTH, branch->from, from);
	end = put_end(put_literal(end, " -> "), branch->to, to);
	if (branch->cycles)
		end = put_decimal(put_literal(end, "  cycles="), branch->cycles);
	end = put_flags(end, branch->flags & ~PMUDBG_BR_F_PREDICTED, "  ", " ");
	if (branch->flags & PMUDBG_BR_F_DISAGREE)
		end = stpcpy(put_literal(end, " hw_type="),
			     pmudbg_branch_type_name(branch->hw_type));
	*end++ = '\n';
	fwrite_unlocked(text, 1, end - text, out);
}

/* Inlined, so that the keys are copied as the constants that they are. */
static __always_inline char *put_json_symbol(char *out, struct place place, const char *symbol_key,
					     const char *offset_key)
{
	const struct symbol *symbol = place_symbol(place);

	if (!symbol)
		return out;
	out = stpcpy(out, symbol_key);
	out = symbol->is_plain ? mempcpy(out, symbol->name, symbol->length) :
				 put_json_name(out, symbol->name);
	out = put_hex(stpcpy(out, offset_key), place.address - symbol->start);
	return put_literal(out, "\"");
}

static char *put_json(char *out, const struct pmudbg_branch *branch, struct place from,
		      struct place to)
{
	out = put_hex(put_literal(out, "{\"from\":\""), branch->from);
	out = put_hex(put_literal(out, "\",\"to\":\""), branch->to);
	out = stpcpy(put_literal(out, "\",\"type\":\""), pmudbg_branch_type_name(branch->type));
	if (branch->hw_type)
		out = stpcpy(put_literal(out, "\",\"hw_type\":\""),
			     pmudbg_branch_type_name(branch->hw_type));
	out = put_literal(out, "\"");
	if (branch->cycles)
		out = put_decimal(put_literal(out, ",\"cycles\":"), branch->cycles);
	if (branch->flags)
		out = put_literal(put_flags(out, branch->flags, ",\"flags\":[\"", "\",\""), "\"]");
	out = put_json_symbol(out, from, ",\"from_symbol\":\"", "\",\"from_offset\":\"");
	out = put_json_symbol(out, to, ",\"to_symbol\":\"", "\",\"to_offset\":\"");
	return put_literal(out, "}");
}

void branch_print_json(const struct pmudbg_branch *branch, struct place from, struct place to,
		       FILE *out)
{
	char text[RECORD_TEXT_MAX];

	fwrite_unlocked(text, 1, put_json(text, branch, from, to) - text, out);
}

struct json_object *json_add_branch(struct json_object *parent, const struct pmudbg_branch *branch,
				    struct place from, struct place to)
{
	struct json_object *object;
	char text[RECORD_TEXT_MAX];

	*put_json(text, branch, from, to) = '\0';
	object = must(json_tokener_parse(text));
	json_add(parent, NULL, object);
	return object;
}
