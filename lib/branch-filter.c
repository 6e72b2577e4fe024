// SPDX-License-Identifier: GPL-2.0
#include "lib/branch-filter.h"

#define SEPARATORS	", \t\r\n"

/* PERF_SAMPLE_BRANCH_COUNTERS, which the headers of Linux 6.1 lack. */
#define BRANCH_COUNTERS	(1U << 19)

#define TYPE(name)	BIT(PMUDBG_BR_##name)
#define ALL_TYPES	(BIT(__PMUDBG_BR_MAX) - 1)
#define DIRECT_CALLS	(TYPE(CALL) | TYPE(ZERO_CALL))
#define KERNEL_ENTRIES	(TYPE(SYSCALL) | TYPE(INT) | TYPE(IRQ))

/* In the order in which they are printed. Of two names for one bit, the first is. */
static const struct word {
	const char *name;
	u32 bit;
	u32 types;
} words[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY, ALL_TYPES },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL, DIRECT_CALLS | TYPE(IND_CALL) | KERNEL_ENTRIES },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN, TYPE(RET) | TYPE(SYSRET) | TYPE(IRET) },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL, TYPE(IND_CALL) },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP, TYPE(IND_JMP) },
	{ "cond", PERF_SAMPLE_BRANCH_COND, TYPE(COND) },
	{ "call", PERF_SAMPLE_BRANCH_CALL, DIRECT_CALLS },
	{ "call_stack", PERF_SAMPLE_BRANCH_CALL_STACK, TYPE(CALL) | TYPE(IND_CALL) | TYPE(RET) },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK, 0 },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX, TYPE(ABORT) },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX, 0 },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX, 0 },
	{ "u", PERF_SAMPLE_BRANCH_USER, 0 },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL, 0 },
	{ "hv", PERF_SAMPLE_BRANCH_HV, 0 },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS, 0 },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES, 0 },
	{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE, 0 },
	{ "hw_index", PERF_SAMPLE_BRANCH_HW_INDEX, 0 },
	{ "priv", PERF_SAMPLE_BRANCH_PRIV_SAVE, 0 },
	{ "counter", BRANCH_COUNTERS, 0 },
};

#define for_each_word(word) \
	for (const struct word *word = words; word < words + ARRAY_SIZE(words); word++)

static u32 find_word(const char *text, size_t length)
{
	for_each_word(word)
		if (strlen(word->name) == length && !strncasecmp(text, word->name, length))
			return word->bit;
	return 0;
}

const char *pmudbg_br_filter_parse(const char *text, u64 *filter, size_t *length)
{
	for (;; text += *length) {
		u32 bit;

		text += strspn(text, SEPARATORS);
		*length = strcspn(text, SEPARATORS);
		if (!*length)
			return NULL;
		bit = find_word(text, *length);
		if (!bit)
			return text;
		*filter |= bit;
	}
}

static void append(char *text, const char *name)
{
	char *end = text + strlen(text);

	if (end != text)
		*end++ = ',';
	memcpy(end, name, strlen(name) + 1);
}

char *pmudbg_br_filter_format(u64 filter, char text[PMUDBG_BR_WORDS_MAX])
{
	text[0] = '\0';
	for_each_word(word) {
		if (filter & word->bit)
			append(text, word->name);
		filter &= ~(u64)word->bit;
	}
	return text;
}

char *pmudbg_br_filter_format_types(u32 types, char text[PMUDBG_BR_WORDS_MAX])
{
	text[0] = '\0';
	for (unsigned int type = 0; type < __PMUDBG_BR_MAX; type++)
		if (types & BIT(type))
			append(text, pmudbg_branch_type_name(type));
	return text;
}

u32 pmudbg_br_filter_types(u64 filter)
{
	u32 types = 0;

	for_each_word(word)
		if (filter & word->bit)
			types |= word->types;
	return types;
}

u64 pmudbg_br_filter_complete(u64 filter)
{
	if (!pmudbg_br_filter_types(filter))
		filter |= PERF_SAMPLE_BRANCH_ANY;
	if (!(filter & PMUDBG_BR_FILTER_RINGS))
		filter |= PMUDBG_BR_FILTER_RINGS;
	return filter;
}

const char *pmudbg_br_filter_check(u64 filter)
{
	/* Linux's list, which lets call and ind_jmp through. */
	const u64 not_with_stack = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL |
				   PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_IND_CALL |
				   PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_ABORT_TX |
				   PMUDBG_BR_FILTER_TX;

	if (filter & PERF_SAMPLE_BRANCH_CALL_STACK && filter & not_with_stack)
		return "call_stack chooses its own branches, so give it only u or k";
	for_each_word(word)
		filter &= ~(u64)word->bit;
	return filter ? "the branch filter has bits that this version does not know" : NULL;
}

static u64 ring_of(u64 address)
{
	return !address || pmudbg_is_kernel_address(address) ? PERF_SAMPLE_BRANCH_KERNEL :
							       PERF_SAMPLE_BRANCH_USER;
}

static bool matches(u64 filter, u32 types, const struct pmudbg_branch *branch)
{
	u64 needed = ring_of(branch->to) | (ring_of(branch->from) & PERF_SAMPLE_BRANCH_KERNEL);

	if (filter & PMUDBG_BR_FILTER_TX)
		needed |= branch->flags & PMUDBG_BR_F_IN_TX ? PERF_SAMPLE_BRANCH_IN_TX :
							      PERF_SAMPLE_BRANCH_NO_TX;
	return (filter & needed) == needed && branch->type < __PMUDBG_BR_MAX &&
	       types & BIT(branch->type);
}

bool pmudbg_br_filter_match(u64 filter, const struct pmudbg_branch *branch)
{
	return matches(filter, pmudbg_br_filter_types(filter), branch);
}

unsigned int pmudbg_br_filter_apply(u64 filter, struct pmudbg_branch *branches, unsigned int count)
{
	u32 types = pmudbg_br_filter_types(filter);
	unsigned int kept = 0;

	for (unsigned int i = 0; i < count; i++)
		if (matches(filter, types, &branches[i]))
			branches[kept++] = branches[i];
	return kept;
}
