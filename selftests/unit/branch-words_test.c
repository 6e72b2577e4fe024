// SPDX-License-Identifier: GPL-2.0
/* The branch filter's words. kselftest/branch-filter checks its register values. */
#include "lib/branch-filter.h"
#include "testlib.h"

#define USER	0x401000ULL
#define KERNEL	0xffffffff81000000

static char text[PMUDBG_BR_WORDS_MAX];

static u64 filter(const char *words)
{
	u64 mask = 0;
	size_t length;

	if (pmudbg_br_filter_parse(words, &mask, &length))
		abort();
	return pmudbg_br_filter_complete(mask);
}

static bool keeps(const char *words, u64 from, u64 to, u32 flags)
{
	struct pmudbg_branch branch = { from, to, .flags = flags, .type = PMUDBG_BR_RET };

	return pmudbg_br_filter_match(filter(words), &branch);
}

TEST(words_are_perfs_bits)
{
	EXPECT_EQ(0x1001, filter("ind_jmp,u"));
	EXPECT_EQ(0x2402, filter(" COND, Call k\n"));
	EXPECT_EQ(0x803, filter("stack"));
	EXPECT_EQ(0xb, filter(""));
	EXPECT_EQ(0x80009, filter("any,counter,u"));
	EXPECT_EQ(0x10109, filter("in_tx,save_type,u"));
	EXPECT_STREQ("any_ret,call_stack,u",
		     pmudbg_br_filter_format(filter("u,stack,any_ret"), text));
}

TEST(an_unknown_word_is_pointed_at)
{
	const char *words = "u,ind_jump,k";
	u64 mask = 0;
	size_t length;

	EXPECT_EQ(words + 2, pmudbg_br_filter_parse(words, &mask, &length));
	EXPECT_EQ(8, length);
	EXPECT_NE(NULL, pmudbg_br_filter_parse("an", &mask, &length));
	EXPECT_NE(NULL, pmudbg_br_filter_check(BIT_ULL(40)));
	EXPECT_NE(NULL, pmudbg_br_filter_check(filter("call_stack,cond")));
}

TEST(everything_fits_the_buffer_and_reads_back)
{
	EXPECT_EQ(0xfffff, filter(pmudbg_br_filter_format(~0ULL, text)));
	EXPECT_LT(strlen(pmudbg_br_filter_format_types(~0U, text)), sizeof(text));
}

TEST(types_of_each_word)
{
	static const char *const cases[][2] = {
		{ "any_call", "call,zero_call,ind_call,syscall,int,irq" },
		{ "any_ret", "ret,sysret,iret" },
		{ "call", "call,zero_call" },
		{ "call_stack", "call,ind_call,ret" },
		{ "ind_call,ind_jmp,cond", "cond,ind_jmp,ind_call" },
		{ "abort_tx", "abort" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		pmudbg_br_filter_format_types(pmudbg_br_filter_types(filter(cases[i][0])), text);
		EXPECT_STREQ(cases[i][1], text);
	}
	EXPECT_EQ(BIT(__PMUDBG_BR_MAX) - 1, pmudbg_br_filter_types(filter("any")));
}

TEST(rings_and_transactions)
{
	EXPECT_TRUE(keeps("u", USER, USER, 0));
	EXPECT_FALSE(keeps("k", USER, USER, 0));
	EXPECT_TRUE(keeps("k", USER, KERNEL, 0));
	EXPECT_FALSE(keeps("u", USER, KERNEL, 0));
	EXPECT_FALSE(keeps("u", KERNEL, USER, 0));
	EXPECT_TRUE(keeps("u,k", KERNEL, USER, 0));
	EXPECT_FALSE(keeps("u", 0, USER, 0));
	EXPECT_TRUE(keeps("k", 0, 0, 0));

	EXPECT_TRUE(keeps("in_tx", USER, USER, PMUDBG_BR_F_IN_TX));
	EXPECT_FALSE(keeps("in_tx", USER, USER, 0));
	EXPECT_FALSE(keeps("no_tx", USER, USER, PMUDBG_BR_F_IN_TX));
	EXPECT_TRUE(keeps("any_ret", USER, USER, PMUDBG_BR_F_IN_TX));
}

TEST(filtering_keeps_the_order)
{
	struct pmudbg_branch stack[] = {
		{ .from = 1, .to = USER, .type = PMUDBG_BR_UNKNOWN },
		{ .from = 2, .to = USER, .type = PMUDBG_BR_COND },
		{ .from = 3, .to = USER, .type = 200 },
		{ .from = 4, .to = USER, .type = PMUDBG_BR_COND },
	};

	ASSERT_EQ(2, pmudbg_br_filter_apply(filter("cond"), stack, ARRAY_SIZE(stack)));
	EXPECT_EQ(2, stack[0].from);
	EXPECT_EQ(4, stack[1].from);
}

TEST(what_is_left_to_software)
{
	struct pmudbg_br_filter_plan plan;

	ASSERT_EQ(NULL, pmudbg_br_filter_plan(PMUDBG_LBR_MAP_NHM, filter("ind_call,u"), &plan));
	EXPECT_STREQ("ind_jmp", pmudbg_br_filter_format_types(plan.dropped, text));
	ASSERT_EQ(NULL, pmudbg_br_filter_plan(PMUDBG_LBR_MAP_NHM, filter("call"), &plan));
	EXPECT_STREQ("call,zero_call", pmudbg_br_filter_format_types(plan.missed, text));
	ASSERT_EQ(NULL,
		  pmudbg_br_filter_plan(PMUDBG_LBR_MAP_HSW, filter("ind_jmp,u,in_tx"), &plan));
	EXPECT_EQ(0, plan.dropped | plan.missed);
	EXPECT_STREQ("in_tx", pmudbg_br_filter_format(plan.software_words, text));
	ASSERT_EQ(NULL, pmudbg_br_filter_plan(PMUDBG_LBR_MAP_NONE, filter("cond,k"), &plan));
	EXPECT_STREQ("k", pmudbg_br_filter_format(plan.software_words, text));
	EXPECT_TRUE(plan.dropped & BIT(PMUDBG_BR_RET));
}

TEST(thunks_and_aborts_need_every_branch)
{
	EXPECT_EQ(filter("any,u"),
		  pmudbg_br_filter_for_perf(PMUDBG_LBR_MAP_HSW, filter("ind_jmp,u"), true));
	EXPECT_EQ(filter("any"),
		  pmudbg_br_filter_for_perf(PMUDBG_LBR_MAP_HSW, filter("abort_tx"), false));
	EXPECT_EQ(filter("cond"),
		  pmudbg_br_filter_for_perf(PMUDBG_LBR_MAP_AMD, filter("cond,no_tx"), false));
}

/* amd_brs_setup_filter() refuses every other word. */
TEST(brs_is_asked_for_any)
{
	EXPECT_EQ(filter("any,u"),
		  pmudbg_br_filter_for_perf(PMUDBG_LBR_MAP_NONE, filter("ind_jmp,u"), false));
}

TEST(registers_turn_back_into_words)
{
	static const struct {
		enum pmudbg_lbr_map map;
		u64 value;
		const char *words;
		bool exact;
	} cases[] = {
		{ PMUDBG_LBR_MAP_NHM, 0x1ad, "ind_call,u", true },
		{ PMUDBG_LBR_MAP_NHM, 0x1bd, "ind_jmp,u", true },
		{ PMUDBG_LBR_MAP_SNB, 0, "any,u,k", true },
		{ PMUDBG_LBR_MAP_SNB, 0x1ad, "ind_call,ind_jmp,u", true },
		{ PMUDBG_LBR_MAP_HSW, 0x3c5, "call_stack,u", true },
		{ PMUDBG_LBR_MAP_HSW, 0x0c6, "any_call,any_ret,k", true },
		{ PMUDBG_LBR_MAP_AMD, 0x1f4, "call,u,k", true },
		{ PMUDBG_LBR_MAP_ARCH, 0x40005, "ind_jmp,u", true },
		{ PMUDBG_LBR_MAP_ARCH, 0x7f0002, "any,k", true },
		{ PMUDBG_LBR_MAP_ARCH, 0x30005, "cond,u", false },	/* jmp has no word */
		{ PMUDBG_LBR_MAP_HSW, 0x1fd, "u", false },		/* this records nothing */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		u64 mask;

		EXPECT_EQ(cases[i].exact,
			  pmudbg_br_filter_from_register(cases[i].map, cases[i].value, &mask))
			TH_LOG("%#llx", cases[i].value);
		EXPECT_STREQ(cases[i].words, pmudbg_br_filter_format(mask, text));
	}
}

TEST_HARNESS_MAIN
