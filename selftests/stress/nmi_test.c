// SPDX-License-Identifier: GPL-2.0
// Injected NMIs meet the model's PMIs, in ring 0 and in ring 3, and the guest lives on.
// test-machines: skylake zen4
// test-quick: skylake
// test-cpus: 3
// test-vm: --parallel --faults
#include <fcntl.h>

#include "testlib.h"
#include "writes.h"

#define NMIS	300

/* QEMU's NMI goes to CPU 0, so it is asked for from another. */
static int inject_nmis(void)
{
	int action = open(CULPRIT "/do", O_WRONLY);

	pin_to_cpu(1);
	for (int i = 0; i < NMIS; i++) {
		if (write(action, "nmi", 3) != 3)
			return 1;
		usleep(1000);
	}
	return 0;
}

static u64 nmis_taken(void)
{
	return number_in("/proc/interrupts | awk '/NMI:/ { print $2 }'");
}

TEST(an_nmi_may_meet_a_pmi)
{
	u64 pmis = 0, before;
	int status;

	NEED_CULPRIT();
	/* A busy host delays the tick, and Linux would stop the event after 400 PMIs without one. */
	ASSERT_EQ(0, shell("echo 1000000000 >/proc/sys/kernel/perf_event_max_sample_rate").status);
	ASSERT_EQ(0, shell("echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent").status);
	ASSERT_EQ(0, shell("insmod /culprit.ko").status);
	model_live(MODEL_LIVE_PMI);
	pin_to_cpu(0);
	ASSERT_LE(0, open_test_event(&(struct test_event){ .cpu = 0, .period = 1000000007 }));
	before = nmis_taken();

	if (!fork())
		_exit(inject_nmis());
	for (; !waitpid(-1, &status, WNOHANG); pmis += 2) {
		model_skid();
		model_overflow();
	}
	EXPECT_EQ(0, status);
	TH_LOG("%llu PMIs, %llu NMIs in all", pmis, nmis_taken() - before);
	EXPECT_LT(0, pmis);
	EXPECT_LT(before + pmis, nmis_taken());
	EXPECT_EQ(0, shell("dmesg -c; rmmod culprit").status);
}

TEST_HARNESS_MAIN
