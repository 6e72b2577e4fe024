// SPDX-License-Identifier: GPL-2.0
/*
 * Two CPUs that really run at once fault as fast as they can, and one of them reads
 * after each of its faults. So the reader often meets a sample that is half written.
 */
// test-machines: skylake
#include <sys/mman.h>
#include <linux/perf_event.h>

#include "genl.h"
#include "testlib.h"

#define ROUNDS	40000

static struct genl_client client;
static char *page;

struct reader {
	int session;
	u64 last, late, own;
	u64 cpu, turns;		/* how often the next sample was another CPU's */
};

static void fault(void)
{
	*page = 1;
	madvise(page, 1, MADV_DONTNEED);
}

static ssize_t read_samples(struct reader *reader)
{
	static struct pmudbg_sample samples[1024];
	ssize_t size = read(reader->session, samples, sizeof(samples));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*samples); i++) {
		reader->late += samples[i].time < reader->last;
		reader->last = samples[i].time;
		reader->turns += samples[i].cpu != reader->cpu;
		reader->cpu = samples[i].cpu;
		reader->own += !samples[i].cpu && samples[i].addr == (size_t)page;
	}
	return size;
}

TEST(samples_come_in_order_of_time_and_none_is_missing)
{
	struct reader reader = {};
	struct nlmsghdr *request;
	struct nlattr *nest;
	u64 behind = 0;
	int child;

	NEED_MODULE();
	genl_connect(&client);
	page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	child = fork();
	pin_to_cpu(!child);
	while (!child)
		fault();

	request = genl_begin(&client, PMUDBG_CMD_RECORD_START, 0);
	nest = mnl_attr_nest_start(request, PMUDBG_A_ENCODING);
	mnl_attr_put_u32(request, PMUDBG_A_ENCODING_TYPE, PERF_TYPE_SOFTWARE);
	mnl_attr_put_u64(request, PMUDBG_A_ENCODING_CONFIG, PERF_COUNT_SW_PAGE_FAULTS);
	mnl_attr_nest_end(request, nest);
	mnl_attr_put_u64(request, PMUDBG_A_PERIOD, 1);
	/* Small, and no multiple of a sample, so that it wraps often and unevenly. */
	mnl_attr_put_u32(request, PMUDBG_A_BUFFER_PAGES, 3);
	reader.session = genl_ask(&client).session;
	ASSERT_LE(0, reader.session);

	for (u64 round = 1; round <= ROUNDS; round++) {
		fault();
		read_samples(&reader);
		behind += reader.own != round;
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	EXPECT_LT(ROUNDS / 1000, reader.turns) TH_LOG("the CPUs hardly ran side by side");
	EXPECT_EQ(0, reader.late);
	EXPECT_EQ(0, behind);
}

TEST_HARNESS_MAIN
