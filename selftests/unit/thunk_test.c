// SPDX-License-Identifier: GPL-2.0
/* The kernel's thunks, which no compiler here emits. cli/classify-thunks has gcc's and clang's. */
#include "lib/thunk.h"
#include "testlib.h"

#define KERNEL	0xffffffff81000000
#define SITE	0x010
#define TARGET	0x080
#define THUNK	0x120
#define RETURN	0x220
#define SAFE	0x300

#define CALL		"\xe8"
#define JMP		"\xe9"
#define JNE		"\x0f\x85"
#define ENDBR		"\xf3\x0f\x1e\xfa"
#define SET_RETURN	"\x4c\x89\x1c\x24"			/* mov %r11, (%rsp) */
#define DROP_RETURN	"\x48\x8d\x64\x24\x08"			/* lea 8(%rsp), %rsp */
#define COUNT_CALL	"\x65\x48\xc1\x3d\x01\x01\x01\x01\x05"	/* sarq $5, %gs:depth */
#define COUNT_RETURN	"\x65\x48\xc1\x25\x01\x01\x01\x01\x05\x74\x02"	/* shlq, jz */
#define PARANOID_CHECK	"\xd6\x75\xfd"				/* 1: udb; jne 1b */

/* A path is laid down as it runs: the code into memory, the branches onto the stack. */
static u8 memory[0x400];
static u64 base = KERNEL;
static unsigned int ip = SITE, count;
static struct pmudbg_branch stack[32];

static void run(const char *code)
{
	memcpy(memory + ip, code, strlen(code));
	ip += strlen(code);
}

static void branch(const char *code, unsigned int to)
{
	memmove(stack + 1, stack, count++ * sizeof(*stack));
	stack[0] = (struct pmudbg_branch){ .from = base + ip, .to = base + to, .cycles = 30000 };
	run(code);
	ip = to;
}

static void direct(const char *opcode, unsigned int to)
{
	unsigned int end = ip + strlen(opcode) + 4;

	memcpy(memory + end - 4, &(s32){ to - end }, 4);
	branch(opcode, to);
}

static size_t read_memory(void *context, u64 address, u8 *buffer, size_t size)
{
	if (context || address - base + size > sizeof(memory))
		return 0;
	memcpy(buffer, memory + (address - base), size);
	return size;
}

static unsigned int fold(bool readable)
{
	for (unsigned int i = 0; i < count; i++)
		pmudbg_branch_classify(&stack[i], memory + (stack[i].from - base),
				       PMUDBG_INSN_MAX, 0);
	return pmudbg_thunks_fold(stack, count, &(struct pmudbg_thunk_text){
		.read = read_memory, .context = readable ? NULL : memory,
	});
}

#define EXPECT_ONE(expected) do {				\
	ASSERT_EQ(1, fold(true));				\
	EXPECT_EQ(PMUDBG_BR_##expected, stack[0].type);		\
	EXPECT_EQ(base + SITE, stack[0].from);			\
	EXPECT_EQ(base + TARGET, stack[0].to);			\
	EXPECT_EQ(PMUDBG_BR_F_THUNK, stack[0].flags);		\
} while (0)

/* Each test has a process of its own, so this is all the setting up. */
static __attribute__((__constructor__)) void pad_with_int3(void)
{
	memset(memory, 0xcc, sizeof(memory));
}

static void retpoline(void)
{
	direct(CALL, ip + 6);
	run(SET_RETURN);
}

static void srso_return(void)
{
	direct(JMP, RETURN);
	direct(CALL, SAFE);
	run(DROP_RETURN);
	branch("\xc3", TARGET);
}

TEST(a_call_through_a_retpoline)
{
	direct("\x2e" CALL, THUNK);
	retpoline();
	branch("\xc3", TARGET);
	EXPECT_ONE(IND_CALL);
	EXPECT_EQ(0xffff, stack[0].cycles);
}

TEST(a_conditional_tail_call)
{
	direct(JNE, THUNK);
	retpoline();
	branch("\xc3", TARGET);
	EXPECT_ONE(IND_JMP);
}

TEST(a_return_under_srso)
{
	srso_return();
	EXPECT_ONE(RET);
}

TEST(a_retpoline_that_returns_through_srso)
{
	direct(CALL, THUNK);
	retpoline();
	srso_return();
	EXPECT_ONE(IND_CALL);
}

TEST(a_return_under_retbleed)
{
	memory[RETURN - 1] = 0xf6;
	direct(JMP, RETURN);
	branch("\xc3", TARGET);
	EXPECT_ONE(RET);
	EXPECT_EQ(60000, stack[0].cycles);
}

TEST(a_return_under_its)
{
	direct(JMP, RETURN);
	branch("\xc3", TARGET);
	EXPECT_ONE(RET);
}

TEST(a_call_under_its)
{
	direct(CALL, THUNK + 3);
	branch("\x41\xff\xe3", TARGET);
	EXPECT_ONE(IND_CALL);
}

TEST(a_jump_through_lfence)
{
	direct(JMP, THUNK);
	run("\x0f\xae\xe8");
	branch("\xff\xe0", TARGET);
	EXPECT_ONE(IND_JMP);
}

TEST(a_call_under_depth_tracking)
{
	direct(CALL, THUNK);
	run(COUNT_CALL);
	retpoline();
	branch("\xc3", TARGET);
	EXPECT_ONE(IND_CALL);
}

TEST(a_return_under_depth_tracking)
{
	direct(JMP, RETURN);
	run(ENDBR COUNT_RETURN);
	branch("\xc3", TARGET);
	EXPECT_ONE(RET);
}

TEST(a_return_that_refills_the_return_stack)
{
	direct(JMP, RETURN);
	run(ENDBR "\x65\x48\xc1\x25\x01\x01\x01\x01\x05");
	branch("\x74\x02", ip + 4);
	for (int i = 0; i < 16; i++)
		direct(CALL, ip + 6);
	run("\x48\x83\xec\x80");
	branch("\xc3", TARGET);
	EXPECT_ONE(RET);
}

TEST(a_call_to_a_static_its_thunk)
{
	memcpy(memory + THUNK - 3, PARANOID_CHECK, 3);
	direct(CALL, THUNK);
	branch("\xff\xe0", TARGET);
	EXPECT_ONE(IND_CALL);
}

TEST(a_call_to_a_paranoid_its_thunk)
{
	memcpy(memory + THUNK - 1, PARANOID_CHECK, 3);
	direct(CALL, THUNK);
	ip += 2;
	branch("\x41\xff\xe3", TARGET);
	EXPECT_ONE(IND_CALL);
}

TEST(a_call_through_the_padding_of_a_function_that_only_jumps_stays)
{
	direct(CALL, THUNK);
	run(COUNT_CALL);
	branch("\xff\xe7", TARGET);
	EXPECT_EQ(2, fold(true));
}

TEST(a_jump_to_an_ordinary_ret_stays)
{
	direct(JMP, RETURN + 1);
	branch("\xc3", TARGET);
	EXPECT_EQ(2, fold(true));
}

TEST(a_call_to_an_empty_function_stays)
{
	direct(CALL, RETURN);
	branch("\xc3", SITE + 5);
	EXPECT_EQ(2, fold(true));
}

TEST(a_user_function_that_only_jumps_stays)
{
	base = 0x400000;
	direct(CALL, THUNK);
	branch("\xff\xe7", TARGET);
	EXPECT_EQ(2, fold(true));
}

TEST(a_retpoline_whose_entry_fell_off_the_stack_stays)
{
	retpoline();
	branch("\xc3", TARGET);
	EXPECT_EQ(2, fold(true));
}

TEST(unreadable_thunks_stay)
{
	srso_return();
	EXPECT_EQ(3, fold(false));
}

TEST(records_around_a_thunk_keep_their_order)
{
	ip = 0;
	direct(JNE, SITE);
	srso_return();
	direct(CALL, 0);
	ASSERT_EQ(3, fold(true));
	EXPECT_EQ(PMUDBG_BR_CALL, stack[0].type);
	EXPECT_EQ(PMUDBG_BR_RET, stack[1].type);
	EXPECT_EQ(PMUDBG_BR_COND, stack[2].type);
}

TEST_HARNESS_MAIN
