// SPDX-License-Identifier: GPL-2.0
// The model, as Linux's driver and stock perf see it.
// test-machines: nehalem skylake alderlake zen4
// test-programs: perf
// test-module: unloaded
#include "testlib.h"

#define MSR_DEBUGCTL	0x1d9

TEST(registers_hold_values_and_fault_on_demand)
{
	u64 faults, value;

	NEED_MODEL();
	faults = model_tally(1, MODEL_FAULTS);
	model_write(1, MSR_DEBUGCTL, 0x800);
	ASSERT_TRUE(read_msr(1, MSR_DEBUGCTL, &value));
	EXPECT_EQ(0x800, value);
	EXPECT_NE(0x800, model_read(0, MSR_DEBUGCTL));

	model_fault(1, MSR_DEBUGCTL, true);
	EXPECT_FALSE(read_msr(1, MSR_DEBUGCTL, &value));
	EXPECT_TRUE(read_msr(0, MSR_DEBUGCTL, &value));
	model_fault(1, MSR_DEBUGCTL, false);
	model_write(1, MSR_DEBUGCTL, 0);

	EXPECT_FALSE(read_msr(1, 0x1900, &value));
	EXPECT_EQ(faults + 2, model_tally(1, MODEL_FAULTS));
}

TEST(perf_records_the_filtered_branch)
{
	struct shell_result result;

	NEED_MODEL();
	result = shell("perf record -qNB --no-bpf-event -e cycles -c 100003 -j ind_jmp,u -o - %s",
		       "pmuctl branches 1 | perf script -i - -F brstacksym | grep -o 'site_[a-z_]*'");
	EXPECT_STREQ("site_ind_jmp\nsite_jmp\n", result.out);
}

TEST_HARNESS_MAIN
