// SPDX-License-Identifier: GPL-2.0
/* How verify judges what real PMUs give and the model does not. */
#include "explain/verify/checks.h"
#include "lib/branch-insn.h"
#include "testlib.h"

#define DEPTH		16
#define USER(word)	(PERF_SAMPLE_BRANCH_##word | PERF_SAMPLE_BRANCH_USER)
#define IN_KERNEL	0xffffffff81000000ULL
#define ALL_KINDS	(~0U)

static struct perf_branch_entry stack[DEPTH];

static struct perf_branch_entry record_of(unsigned int n)
{
	return (struct perf_branch_entry){ .from = loop_tour_branch(n).from, .to = loop_tour_branch(n).to };
}

/* As hardware that records these @types leaves it. */
static void fill(u32 types)
{
	unsigned int n = 0;

	for (size_t i = 0; i < DEPTH; i++) {
		do
			n = (n + TOUR_BRANCHES - 1) % TOUR_BRANCHES;
		while (!(types & BIT(loop_tour_branch(n).type)));
		stack[i] = record_of(n);
	}
}

static enum check_verdict judge(u64 filter, size_t count)
{
	struct check_result result = result_on(NO_COUNTER, NULL);

	lbr_judge_records(stack, count, filter, filter == USER(CALL_STACK) ? 1 : DEPTH / 2, &result);
	return result.verdict;
}

TEST(the_table_says_what_the_code_is)
{
	for (unsigned int n = 0; n <= TOUR_BRANCHES; n++) {
		struct pmudbg_branch listed = loop_tour_branch(n);
		struct pmudbg_branch found = { .from = listed.from, .to = listed.to };

		pmudbg_branch_classify(&found, (const u8 *)listed.from, PMUDBG_INSN_MAX, 0);
		EXPECT_EQ(listed.type, found.type) TH_LOG("branch %u", n);
	}
}

TEST(quirks_of_healthy_cores_pass)
{
	fill(ALL_KINDS);
	EXPECT_EQ(CHECK_PASS, judge(USER(ANY), DEPTH));

	/* The newest record twice. */
	memmove(stack + 1, stack, sizeof(stack) - sizeof(*stack));
	EXPECT_EQ(CHECK_PASS, judge(USER(ANY), DEPTH));

	/* Into an interrupt, back from one, and a path that AMD only guessed. */
	fill(ALL_KINDS);
	memmove(stack + 7, stack + 4, sizeof(stack) - 7 * sizeof(*stack));
	stack[4] = (struct perf_branch_entry){ .from = IN_KERNEL, .to = stack[3].from };
	stack[5] = (struct perf_branch_entry){ .from = stack[3].from, .to = IN_KERNEL };
	stack[6] = (struct perf_branch_entry){ .from = 1, .to = 2, .spec = PERF_BR_SPEC_WRONG_PATH };
	stack[DEPTH - 1].from++;
	EXPECT_EQ(CHECK_PASS, judge(USER(ANY), DEPTH));
}

TEST(a_kind_that_is_never_recorded_fails)
{
	fill(~(u32)BIT(PMUDBG_BR_IND_JMP));
	EXPECT_EQ(CHECK_FAIL, judge(USER(ANY), DEPTH));
	fill(BIT(PMUDBG_BR_CALL));
	EXPECT_EQ(CHECK_FAIL, judge(USER(ANY_CALL), DEPTH));
}

TEST(records_in_the_wrong_order_fail)
{
	for (unsigned int i = 0; i < DEPTH; i++)
		stack[i] = record_of(i % TOUR_BRANCHES);
	EXPECT_EQ(CHECK_FAIL, judge(USER(ANY), DEPTH));
}

TEST(a_filter_keeps_exactly_its_kind)
{
	fill(BIT(PMUDBG_BR_IND_JMP));
	EXPECT_EQ(CHECK_PASS, judge(USER(IND_JUMP), DEPTH));
	/* The hardware kept everything, and Linux dropped the rest. */
	EXPECT_EQ(CHECK_FAIL, judge(USER(IND_JUMP), DEPTH / TOUR_BRANCHES));
	fill(BIT(PMUDBG_BR_JMP));
	EXPECT_EQ(CHECK_FAIL, judge(USER(IND_JUMP), DEPTH));
	fill(BIT(PMUDBG_BR_IND_JMP) | BIT(PMUDBG_BR_IND_CALL));
	EXPECT_EQ(CHECK_FAIL, judge(USER(IND_JUMP), DEPTH));
	EXPECT_EQ(CHECK_FAIL, judge(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL, DEPTH));
}

TEST(a_call_stack_forgets_calls_that_returned)
{
	fill(BIT(PMUDBG_BR_CALL) | BIT(PMUDBG_BR_IND_CALL));
	EXPECT_EQ(CHECK_FAIL, judge(USER(CALL_STACK), 1));
	stack[1] = record_of(TOUR_BRANCHES);
	EXPECT_EQ(CHECK_PASS, judge(USER(CALL_STACK), 2));
	EXPECT_EQ(CHECK_FAIL, judge(USER(CALL_STACK), DEPTH));
}

/* A letter for each try: the count is right, a little high, doubled or low, or the counter is taken. */
static const char *tries;

static void scripted(struct seat *seat, u64 scale, struct check_result *result)
{
	u64 right = ROUNDS * scale * SPIN_INSTRUCTIONS;
	char how = *tries++;
	u64 count = how == 'd' ? 2 * right : right - (how == 'l');

	/* The tolerance is one part in 1024 and 300 rounds. */
	if (how == 'h')
		count += right / 1024 + 300 * SPIN_INSTRUCTIONS + 1;
	if (how == 't')
		result_conclude(result, CHECK_INCONCLUSIVE, TAKEN);
	else if (!seat_expect(seat, ROUNDS * scale, count, result))
		result_conclude(result, CHECK_FAIL, "wrong");
}

TEST(a_later_pass_does_not_hide_a_fault_that_comes_and_goes)
{
	static const struct {
		const char *tries;
		enum check_verdict verdict;
	} cases[] = {
		{ "r", CHECK_PASS }, { "ttr", CHECK_PASS }, { "hrrrr", CHECK_PASS }, { "hhhrr", CHECK_PASS },
		{ "hhhhh", CHECK_FAIL }, { "lllll", CHECK_FAIL }, { "lrlrr", CHECK_FAIL }, { "llrhr", CHECK_FAIL },
		{ "lrrrr", CHECK_INCONCLUSIVE }, { "hrhrr", CHECK_INCONCLUSIVE }, { "hrrrh", CHECK_INCONCLUSIVE },
		{ "tttth", CHECK_INCONCLUSIVE }, { "ltttt", CHECK_INCONCLUSIVE },
		{ "drrrr", CHECK_INCONCLUSIVE }, { "dddrr", CHECK_FAIL }, { "drrdr", CHECK_FAIL },
	};
	struct bank bank = { .bench = &(struct bench){} };
	struct seat seat = { .bank = &bank, .event = &known_instructions };

	array_for_each(one, cases, ARRAY_SIZE(cases)) {
		struct check_result result;

		tries = one->tries;
		result = seat_judge(&seat, scripted);
		EXPECT_EQ(one->verdict, result.verdict) TH_LOG("%s", one->tries);
		EXPECT_STREQ("", tries);
		/* The figures are those of a run that went wrong. */
		EXPECT_EQ(!!strchr(one->tries, 'l'), result.measured < result.expected) TH_LOG("%s", one->tries);
	}
}

TEST_HARNESS_MAIN
