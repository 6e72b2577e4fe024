// SPDX-License-Identifier: GPL-2.0
/* Branch filters to filter registers, as Linux programs them, and back. */
#include "lib/branch-filter.h"

/* What the hardware can select, numbered as the bits of LBR_SELECT. */
enum {
	HW_KERNEL	= 1 << 0,
	HW_USER		= 1 << 1,
	HW_COND		= 1 << 2,
	HW_CALL		= 1 << 3,
	HW_IND_CALL	= 1 << 4,
	HW_RET		= 1 << 5,
	HW_IND_JMP	= 1 << 6,
	HW_JMP		= 1 << 7,
	HW_FAR		= 1 << 8,
	HW_CALL_STACK	= 1 << 9,
};

#define HW_JUMPS	(HW_JMP | HW_IND_JMP)
#define HW_ANY		(HW_COND | HW_CALL | HW_IND_CALL | HW_RET | HW_JUMPS | HW_FAR)
/* In LBR_SELECT a set bit suppresses these. */
#define HW_INVERTED	(HW_KERNEL | HW_USER | HW_ANY)
#define ARCH_ENABLE	BIT_ULL(0)

#define TYPE(name)	BIT(PMUDBG_BR_##name)

static const struct {
	u16 class;
	u8 arch_bit;	/* in the architectural LBR_CTL, where a set bit captures */
	u32 types;
} classes[] = {
	{ HW_KERNEL, 1, 0 },
	{ HW_USER, 2, 0 },
	{ HW_CALL_STACK, 3, 0 },
	{ HW_COND, 16, TYPE(COND) },
	{ HW_JMP, 17, TYPE(JMP) },
	{ HW_IND_JMP, 18, TYPE(IND_JMP) },
	{ HW_CALL, 19, TYPE(CALL) | TYPE(ZERO_CALL) },
	{ HW_IND_CALL, 20, TYPE(IND_CALL) },
	{ HW_RET, 21, TYPE(RET) },
	{ HW_FAR, 22, TYPE(SYSCALL) | TYPE(SYSRET) | TYPE(INT) | TYPE(IRET) | TYPE(IRQ) |
		      TYPE(ABORT) },
};

/* Widest first, so that a register is described in the fewest words. */
static const struct selection {
	u32 word;
	u16 classes;
	u16 nehalem;	/* an erratum files some calls and returns under jumps */
} selections[] = {
	{ PERF_SAMPLE_BRANCH_CALL_STACK, HW_CALL_STACK | HW_CALL | HW_IND_CALL | HW_RET, 0 },
	{ PERF_SAMPLE_BRANCH_ANY, HW_ANY, HW_ANY },
	{ PERF_SAMPLE_BRANCH_ANY_CALL, HW_CALL | HW_IND_CALL | HW_FAR,
				       HW_CALL | HW_IND_CALL | HW_FAR | HW_JUMPS },
	{ PERF_SAMPLE_BRANCH_ANY_RETURN, HW_RET | HW_FAR, HW_RET | HW_FAR | HW_JUMPS },
	{ PERF_SAMPLE_BRANCH_IND_CALL, HW_IND_CALL, HW_IND_CALL | HW_IND_JMP },
	{ PERF_SAMPLE_BRANCH_IND_JUMP, HW_IND_JMP, HW_IND_JMP },
	{ PERF_SAMPLE_BRANCH_COND, HW_COND, HW_COND },
	{ PERF_SAMPLE_BRANCH_CALL, HW_CALL, 0 },
	{ PERF_SAMPLE_BRANCH_USER, HW_USER, HW_USER },
	{ PERF_SAMPLE_BRANCH_KERNEL, HW_KERNEL, HW_KERNEL },
};

static bool has_call_stack(enum pmudbg_lbr_map map)
{
	return map == PMUDBG_LBR_MAP_HSW || map == PMUDBG_LBR_MAP_ARCH;
}

static u16 filter_classes(enum pmudbg_lbr_map map, u64 filter)
{
	u16 selected = 0;

	for (size_t i = 0; i < ARRAY_SIZE(selections); i++)
		if (filter & selections[i].word)
			selected |= map == PMUDBG_LBR_MAP_NHM ? selections[i].nehalem :
								selections[i].classes;
	return selected;
}

static u64 register_value(enum pmudbg_lbr_map map, u16 selected)
{
	u64 value = ARCH_ENABLE;

	if (map == PMUDBG_LBR_MAP_NONE)
		return 0;
	if (map != PMUDBG_LBR_MAP_ARCH)
		return selected ^ HW_INVERTED;
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (selected & classes[i].class)
			value |= BIT_ULL(classes[i].arch_bit);
	return value;
}

static u16 register_classes(enum pmudbg_lbr_map map, u64 value)
{
	u16 selected = 0;

	if (map == PMUDBG_LBR_MAP_NONE)
		return HW_INVERTED;
	if (map != PMUDBG_LBR_MAP_ARCH)
		return (~value & HW_INVERTED) | (has_call_stack(map) ? value & HW_CALL_STACK : 0);
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (value & BIT_ULL(classes[i].arch_bit))
			selected |= classes[i].class;
	return selected;
}

u32 pmudbg_br_filter_register_types(enum pmudbg_lbr_map map, u64 value)
{
	u16 selected = register_classes(map, value);
	u32 types = 0;

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (selected & classes[i].class)
			types |= classes[i].types;
	return types;
}

bool pmudbg_br_filter_from_register(enum pmudbg_lbr_map map, u64 value, u64 *filter)
{
	u16 selected = register_classes(map, value), described = 0;

	*filter = 0;
	for (size_t i = 0; i < ARRAY_SIZE(selections); i++) {
		u16 needed = filter_classes(map, selections[i].word);

		if (!(needed & ~selected) && needed & ~described) {
			*filter |= selections[i].word;
			described |= needed;
		}
	}
	/* Without a ring or a type the words would mean the defaults, not nothing. */
	return described == selected && *filter == pmudbg_br_filter_complete(*filter);
}

static const char *refusal(enum pmudbg_lbr_map map, u64 filter)
{
	if (filter & PERF_SAMPLE_BRANCH_CALL_STACK && !has_call_stack(map))
		return "this LBR has no call-stack mode; Intel's has one from Haswell on";
	if (map != PMUDBG_LBR_MAP_AMD)
		return pmudbg_br_filter_check(filter);
	if (filter & (PMUDBG_BR_FILTER_TX | PERF_SAMPLE_BRANCH_ABORT_TX))
		return "AMD has no transactions, so Linux refuses abort_tx, in_tx and no_tx";
	if (filter & (PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES))
		return "Linux refuses no_flags and no_cycles on AMD";
	return pmudbg_br_filter_check(filter);
}

const char *pmudbg_br_filter_plan(enum pmudbg_lbr_map map, u64 filter,
				  struct pmudbg_br_filter_plan *plan)
{
	u32 wanted = pmudbg_br_filter_types(filter) & ~(TYPE(UNKNOWN) | TYPE(NONE));

	plan->value = register_value(map, filter_classes(map, filter));
	plan->recorded = pmudbg_br_filter_register_types(map, plan->value);
	plan->dropped = plan->recorded & ~wanted;
	plan->missed = wanted & ~plan->recorded;
	plan->software_words = filter & PMUDBG_BR_FILTER_TX;
	if (map == PMUDBG_LBR_MAP_NONE &&
	    (filter & PMUDBG_BR_FILTER_RINGS) != PMUDBG_BR_FILTER_RINGS)
		plan->software_words |= filter & PMUDBG_BR_FILTER_RINGS;
	return refusal(map, filter);
}

u64 pmudbg_br_filter_for_perf(enum pmudbg_lbr_map map, u64 filter, bool thunks)
{
	u64 words = 0;

	/*
	 * A thunk is entered by a direct jump, which only any records. Aborts have no
	 * bit. Of the stacks that have no filter, AMD's BRS takes no other word.
	 */
	if (filter & PERF_SAMPLE_BRANCH_ABORT_TX || map == PMUDBG_LBR_MAP_NONE ||
	    (thunks && !(filter & PERF_SAMPLE_BRANCH_CALL_STACK)))
		return PERF_SAMPLE_BRANCH_ANY | (filter & PMUDBG_BR_FILTER_RINGS);

	for (size_t i = 0; i < ARRAY_SIZE(selections); i++)
		words |= filter & selections[i].word;
	/* Linux's Nehalem map has no entry for call, and would record nothing. */
	if (map == PMUDBG_LBR_MAP_NHM && words & PERF_SAMPLE_BRANCH_CALL)
		words |= PERF_SAMPLE_BRANCH_ANY_CALL;
	return words;
}
