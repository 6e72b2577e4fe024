// SPDX-License-Identifier: GPL-2.0
/* What a session's buffers cost, and whom its start waits for. */
#include <sched.h>
#include <time.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "genl.h"
#include "testlib.h"

#define LARGEST_MIB	(PMUDBG_MAX_BUFFER_PAGES / 256)

static struct genl_client client;

static struct genl_answer start_on_cpu0(void)
{
	struct nlmsghdr *request = genl_begin_valid(&client, PMUDBG_CMD_RECORD_START, 0, -1);

	mnl_attr_put_u8(request, PMUDBG_A_CPU_MASK, 1);
	mnl_attr_put_u32(request, PMUDBG_A_BUFFER_PAGES, PMUDBG_MAX_BUFFER_PAGES);
	return genl_ask(&client);
}

static long mib(const char *command)
{
	return atol(shell("%s", command).out) >> 20;
}

TEST(only_the_sampled_cpus_get_a_buffer_and_the_caller_pays)
{
	const char *used = "awk '/^VmallocUsed/ { printf \"%d\", $2 * 1024 }' /proc/meminfo";
	const char *charged = "cat /sys/fs/cgroup/ring/memory.current";
	long before;

	NEED_VM();
	genl_connect(&client);
	ASSERT_EQ(0, shell("cd /sys/fs/cgroup && echo +memory >cgroup.subtree_control && mkdir ring && echo %d >ring/cgroup.procs",
			   getpid()).status);
	before = mib(used);
	ASSERT_EQ(0, start_on_cpu0().error);

	EXPECT_LE(LARGEST_MIB - 1, mib(used) - before);
	EXPECT_GE(LARGEST_MIB + 2, mib(used) - before);
	EXPECT_LE(LARGEST_MIB, mib(charged));
}

TEST(all_buffers_together_stay_within_a_quarter_of_the_memory)
{
	struct genl_answer answer;
	int started = 0, last = -1;
	struct sysinfo system;

	NEED_VM();
	genl_connect(&client);
	sysinfo(&system);
	for (; !(answer = start_on_cpu0()).error; started++)
		last = answer.session;

	EXPECT_EQ(E2BIG, answer.error);
	EXPECT_NE(NULL, strstr(answer.reason, "a quarter of the memory"));
	EXPECT_EQ((int)((system.totalram >> 20) / 4 / LARGEST_MIB), started);
	close(last);
	EXPECT_EQ(0, start_on_cpu0().error);
}

TEST(the_start_does_not_wait_for_a_cpu_that_is_held)
{
	volatile enum { STARTING, HOLDING, RELEASED, GAVE_UP } *state;
	int child;

	NEED_VM();
	genl_connect(&client);
	pin_to_cpu(0);
	state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_EQ(0, shell("echo -1 >/proc/sys/kernel/sched_rt_runtime_us").status);

	child = fork();
	if (!child) {
		time_t end = time(NULL) + 15;

		pin_to_cpu(1);
		sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 99 });
		for (*state = HOLDING; *state == HOLDING; __builtin_ia32_pause())
			if (time(NULL) > end)
				*state = GAVE_UP;
		_exit(0);
	}
	while (*state == STARTING)
		usleep(1000);

	EXPECT_EQ(0, start_on_cpu0().error);
	EXPECT_EQ(HOLDING, *state);
	*state = RELEASED;
	waitpid(child, NULL, 0);
	shell("echo 950000 >/proc/sys/kernel/sched_rt_runtime_us");
}

TEST_HARNESS_MAIN
