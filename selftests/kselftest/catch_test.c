// SPDX-License-Identifier: GPL-2.0
// Each trigger with its real fault, for a session and for the module's parameter.
// test-machines: skylake zen4
// test-older-kernels: skylake
// test-vm: --faults
#include <fcntl.h>
#include <sys/prctl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <linux/pmudbg.h>

#include "testlib.h"
#include "writes.h"

#define PARAMETER	"/sys/module/pmudbg/parameters/catch"
#define INCIDENTS	"/sys/kernel/debug/pmudbg/incidents"
#define INJECT_NMI	"insmod /culprit.ko do=nmi; rmmod culprit; sleep 0.1"

/* Puts a sampling event of this process on CPU 1's first general counter. */
static int hold_counter(u64 branch_mask)
{
	return open_test_event(&(struct test_event){
		.cpu = 1, .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BRANCH_MISSES,
		.period = 1000003, .branch_mask = branch_mask,
	});
}

static const char *finding_in(const char *file, const char *id, const char *key)
{
	struct json_object *findings = value_at(shell("pmudbg doctor --json %s", file).json, "/findings");
	struct json_object *finding = findings ? element_with(findings, "id", id) : NULL;

	return finding ? text_at(finding, "/%s", key) : "";
}

static u64 register_in(struct json_object *dump, u32 msr)
{
	char address[16];

	sprintf(address, "%#x", msr);
	return number_at(element_with(value_at(dump, "/cpus/0/registers"), "msr", address), "/value");
}

TEST(with_no_fault_it_times_out_with_status_0)
{
	struct shell_result r;

	NEED_MODULE();
	r = shell("pmudbg catch --on stuck-pmi --timeout 0.1");
	EXPECT_EQ(0, r.status);
	EXPECT_STREQ("No fault was caught.\n", r.out);
	/* Neither a trigger that cannot fire nor a module that is not armed passes in silence. */
	if (on_model())
		EXPECT_EQ(on_amd(), has(r.err, "stuck-pmi cannot fire"));
	EXPECT_TRUE(has(shell("pmudbg catch --timeout 0").err, "not watching for faults"));
}

TEST(a_foreign_write_comes_with_its_victim_and_its_writer)
{
	struct json_object *write;
	struct shell_result r;
	char advice[64];

	NEED_MODEL();
	ASSERT_LE(0, hold_counter(0));
	/* A free counter, another CPU and an unchanged shared register are no fault. */
	r = shell("pmudbg catch -o saved -- sh -c 'exec >pid; wrmsr 1 %u 1; wrmsr 0 %u 0; wrmsr 1 %u %llu; taskset -c 0 wrmsr 1 %u 0x4300c0 >pid'",
		  count_msr(3), selector_msr(0), global_msr(), model_read(1, global_msr()),
		  selector_msr(0));
	EXPECT_EQ(1, r.status) TH_LOG("%s", r.err);
	EXPECT_TRUE(has(r.out, "Incident: foreign-write on CPU 1 at "));
	EXPECT_TRUE(has(r.out, "\nwarning: foreign-write, CPU 1\n"));
	EXPECT_TRUE(has(r.out, "\n\nFound "));

	r = shell("cat saved");
	ASSERT_EQ(1, length_at(r.lines, "%s", ""));
	EXPECT_EQ(1, number_in("saved | wc -l"));
	EXPECT_STREQ("foreign-write", text_at(r.json, "/trigger/kind"));
	EXPECT_EQ(1, number_at(r.json, "/trigger/cpu"));
	EXPECT_EQ((u64)getpid(), number_at(r.json, "/cpus/0/counters/0/owner/pid"));
	EXPECT_EQ(0x4300c0, register_in(r.json, selector_msr(0)));
	EXPECT_EQ(3, length_at(r.json, "/writes"));
	write = last_of(value_at(r.json, "/writes"));
	EXPECT_EQ(number_in("pid"), number_at(write, "/pid"));
	EXPECT_LE(number_at(write, "/time"), number_at(r.json, "/trigger/time"));

	sprintf(advice, "pmudbg trace -C 1 -r %s", on_amd() ? "PERF_CTL0" : "PERFEVTSEL0");
	EXPECT_TRUE(has(finding_in("saved", "foreign-write", "fix"), advice));
	EXPECT_TRUE(has(shell("pmudbg decode saved").out, "msr_write+"));
	EXPECT_EQ(0, shell("pmudbg diff saved saved").status);
}

/* The MSR of the one incident that @writes cause, or 0. */
static u64 caught_msr(const char *writes)
{
	struct shell_result r = shell("pmudbg catch --on foreign-write --json -- sh -c 'exec >/dev/null; %s' >hit; cat hit",
				      writes);

	if (!*r.out || length_at(r.lines, "%s", "") != 1)
		return *r.out ? ~0ULL : 0;
	return number_at(last_of(value_at(r.json, "/writes")), "/msr");
}

TEST(a_write_to_an_extra_register_in_use_is_one)
{
	NEED_MODEL();
	SKIP_UNLESS(!on_amd(), "AMD has no extra registers");
	EXPECT_EQ(0, caught_msr("wrmsr 1 0x1a6 0x10002"));
	ASSERT_LE(0, open_test_event(&(struct test_event){ .cpu = 1, .type = PERF_TYPE_RAW, .config = 0x1b7 }));
	EXPECT_EQ(0x1a6, caught_msr("wrmsr 1 0x1a7 0x10001; wrmsr 1 0x1a6 0x10001"));
	EXPECT_TRUE(has(finding_in("hit", "foreign-write", "evidence"), "PMC0 is held by"));
}

TEST(and_so_is_one_to_the_controls_of_a_held_lbr)
{
	char filter[32], off[32];

	NEED_MODEL();
	sprintf(filter, "wrmsr 1 %#x 0x1fd", on_amd() ? 0xc000010e : 0x1c8);
	sprintf(off, "wrmsr 1 %#x 0", on_amd() ? 0xc000010f : 0x1d9);
	ASSERT_LE(0, hold_counter(0));
	EXPECT_EQ(0, caught_msr(filter));
	ASSERT_LE(0, hold_counter(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY));
	EXPECT_EQ(on_amd() ? 0xc000010e : 0x1c8, caught_msr(filter));
	EXPECT_TRUE(has(finding_in("hit", "foreign-write", "evidence"), "LBR is held by"));
	EXPECT_EQ(on_amd() ? 0xc000010f : 0x1d9, caught_msr(off));
}

/* A context switch would wipe the LBR, so this process makes the branch and the writes. */
TEST(clearing_a_held_counters_global_bit_is_one_and_comes_with_the_lbr)
{
	int device = open("/dev/cpu/1/msr", O_WRONLY);
	struct shell_result r;
	u64 zero = 0;

	NEED_MODEL();
	ASSERT_LE(0, hold_counter(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY));
	shell("(pmudbg catch --json --count 1 >caught 2>err; echo $? >status) >/dev/null 2>&1 & until [ -s err ]; do sleep 0.05; done");
	pin_to_cpu(1);
	model_hold_cpu();
	model_branch(1, 0x1000, 0x2000, MODEL_CALL);
	EXPECT_EQ(8, pwrite(device, &zero, sizeof(zero), global_msr()));
	EXPECT_EQ(8, pwrite(device, &zero, sizeof(zero), count_msr(0)));

	r = shell("until [ -s status ]; do sleep 0.05; done; cat caught");
	EXPECT_EQ(1, number_in("status"));
	ASSERT_EQ(1, length_at(r.lines, "%s", ""));
	EXPECT_EQ(global_msr(), number_at(last_of(value_at(r.json, "/writes")), "/msr"));
	EXPECT_EQ(0x1000, number_at(r.json, "/branches/0/from"));
	EXPECT_TRUE(has(shell("pmudbg decode caught").out, "0x1000 -> 0x2000"));
}

TEST(an_nmi_from_qemu_is_caught_and_not_claimed)
{
	struct shell_result r;

	NEED_CULPRIT();
	model_write(0, selector_msr(2), 0x53003c);
	r = shell("pmudbg catch --json --on unknown-nmi -- pmudbg catch -C 1 -o other -- sh -c '" INJECT_NMI "; cat /sys/kernel/debug/pmudbg/sessions >sessions' >nmi; cat nmi");
	model_write(0, selector_msr(2), 0);

	EXPECT_TRUE(has(shell("dmesg -c").out, "NMI received for unknown reason"));
	ASSERT_EQ(1, length_at(r.lines, "%s", "")) TH_LOG("%s", r.err);
	EXPECT_STREQ("unknown-nmi", text_at(r.json, "/trigger/kind"));
	EXPECT_EQ(0x53003c, register_in(r.json, selector_msr(2)));
	EXPECT_STREQ("", shell("cat other").out);
	EXPECT_EQ(1, number_in("sessions | grep -c 'faults: *kept 0 lost 0'"));
	EXPECT_TRUE(has(finding_in("nmi", "unknown-nmi", "message"), "PMC2"));
}

/* If the driver comes after the trigger is armed, its handler would run after ours. */
TEST(an_nmi_that_a_driver_claims_is_not_unknown)
{
	static const char load[] = "insmod /culprit.ko claim=1;";

	NEED_CULPRIT();
	for (int first = 0; first < 2; first++) {
		struct shell_result r = shell("cd /sys/module; %s pmudbg catch --json --on unknown-nmi -- sh -c '%s echo nmi >culprit/parameters/do; until grep -q 1 culprit/parameters/claims; do :; done; rmmod culprit'",
					      first ? load : "", first ? "" : load);

		EXPECT_EQ(0, r.status);
		EXPECT_STREQ("", r.out);
		EXPECT_FALSE(has(shell("dmesg -c").out, "NMI received for unknown reason"));
		EXPECT_EQ(on_amd(), has(r.err, "100 ms"));
	}
}

TEST(a_stuck_pmi_is_taken_before_the_kernel_wipes_it)
{
	struct shell_result r;

	NEED_MODEL();
	SKIP_UNLESS(!on_amd(), "AMD's handler has no loop to be stuck in");
	r = shell("pmuctl live count pmi; echo stuck-pmi >" PARAMETER "; pmudbg catch --json --on stuck-pmi -- sh -c 'wrmsr 1 0xc4 5; pmuctl event -C 1 -c 200000000 sh -c \"pmuctl fault 1 0x390 on; until dmesg | grep -q clearing; do taskset -c 1 pmuctl spin 100; done; pmuctl fault 1 0x390 off; pmuctl rd 1 0x38d >after\"' >stuck; cat stuck; dmesg -c >log; pmuctl restore; echo off >" PARAMETER "; pmudbg catch --timeout 0 >/dev/null");

	/* One for each time that the kernel says it gave up. */
	ASSERT_EQ(number_in("log | grep -c 'clearing PMU state on CPU#1'"), length_at(r.lines, "%s", ""));
	EXPECT_STREQ("stuck-pmi", text_at(r.json, "/trigger/kind"));
	EXPECT_EQ(1, number_at(r.json, "/trigger/cpu"));
	EXPECT_NE(0, register_in(r.json, 0x30a));
	EXPECT_EQ(BIT_ULL(33), register_in(r.json, 0x38e));
	/* The loop's own writes have not pushed the foreign one out. */
	EXPECT_STREQ("msr-device", text_at(r.json, "/writes/0/source"));
	EXPECT_TRUE(has(finding_in("stuck", "irq-loop-stuck", "message"), "acknowledging are FIXED1"));

	/* With panic_on_warn, only what comes before the warning is printed. */
	EXPECT_LT(number_in("log | grep -n 'incident 1 ends'"), number_in("log | grep -n 'loop stuck'"));
	EXPECT_TRUE(has(shell("pmudbg decode log").out, "Incident: stuck-pmi on CPU 1"));
}

TEST(the_parameter_keeps_the_first_incidents_and_logs_a_few)
{
	struct shell_result logged, kept;

	NEED_MODEL();
	ASSERT_EQ(0, unload_module());
	EXPECT_NE(0, shell("insmod $PMUDBG_KO catch=foreign").status);
	ASSERT_EQ(0, shell("dmesg -c; insmod $PMUDBG_KO catch=unknown-nmi,foreign-write").status);
	EXPECT_STREQ("unknown-nmi,foreign-write\n", shell("cat " PARAMETER).out);
	ASSERT_LE(0, hold_counter(0));
	shell("wrmsr 1 %u 77; wrmsr 1 %u 5 19; echo off >" PARAMETER "; wrmsr 1 %u 6; dmesg -c >log",
	      count_msr(0), count_msr(0), count_msr(0));

	EXPECT_EQ(5, number_in("log | grep -c 'pmudbg: incident .* ends'"));
	EXPECT_EQ(PMUDBG_MAX_INCIDENTS, number_in(INCIDENTS " | grep -c '^incident .* ends'"));
	EXPECT_TRUE(has(shell("cat " INCIDENTS).out, "kept 16 lost 4"));
	EXPECT_TRUE(has(finding_in("", "incidents-waiting", "fix"), "pmudbg catch --timeout 0"));
	EXPECT_TRUE(has(finding_in(INCIDENTS, "foreign-write", "message"), "wrmsr (pid"));
	EXPECT_FALSE(has(shell("unshare -pf pmudbg catch --json --timeout 0; unshare -pf cat " INCIDENTS).out, "wrmsr"));

	/* What is not asked for stays, and so does what cannot be written out. */
	EXPECT_EQ(2, shell("pmudbg catch --timeout 0 >/dev/full").status);
	EXPECT_EQ(0, shell("pmudbg catch --on unknown-nmi --timeout 0").status);
	kept = shell("pmudbg catch --json --count 1");
	EXPECT_EQ(1, kept.status);
	EXPECT_EQ(77, register_in(kept.json, count_msr(0)));

	/* The log tells what netlink does. */
	logged = shell("pmudbg decode --json log");
	EXPECT_STREQ(text_at(kept.json, "/trigger"), text_at(logged.json, "/cpus/0/trigger"));
	EXPECT_STREQ(json_object_get_string(last_of(value_at(kept.json, "/writes"))),
		     json_object_get_string(last_of(value_at(logged.json, "/cpus/0/writes"))));

	EXPECT_EQ(PMUDBG_MAX_INCIDENTS - 1, length_at(shell("pmudbg catch --json --timeout 0").lines, "%s", ""));
	EXPECT_STREQ("", finding_in("", "incidents-waiting", "id"));
}

TEST(addresses_obey_kptr_restrict_and_never_reach_the_log)
{
	u32 record = on_amd() ? 0xc0010300 : 0x680;
	struct shell_result r;

	NEED_MODEL();
	ASSERT_LE(0, hold_counter(0));
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, shell("insmod $PMUDBG_KO catch=all; wrmsr 1 %u 0xffffffff81234567; wrmsr 1 %u 1 2",
			   record, count_msr(0)).status);

	r = shell("dmesg -c; cat " INCIDENTS "; echo 2 >/proc/sys/kernel/kptr_restrict; pmudbg catch --count 1");
	EXPECT_TRUE(has(r.out, "= (hidden)"));
	EXPECT_FALSE(has(r.out, "81234567"));
	r = shell("echo 0 >/proc/sys/kernel/kptr_restrict; echo off >" PARAMETER "; pmudbg catch --count 1");
	EXPECT_TRUE(has(r.out, "= 0xffffffff81234567"));
}

TEST(a_change_that_passes_no_tracepoint_is_a_foreign_write)
{
	struct shell_result r;

	NEED_MODEL();
	ASSERT_LE(0, hold_counter(0));
	r = shell("pmudbg catch --json -o caught --on foreign-write -- pmuctl wr 1 %u 0x4300c0", selector_msr(0));
	ASSERT_EQ(1, r.status) TH_LOG("%s%s", r.out, r.err);
	EXPECT_STREQ("unseen", text_at(last_of(value_at(r.json, "/writes")), "/source"));
	EXPECT_TRUE(has(finding_in("caught", "foreign-write", "message"), "no write that the kernel reported"));
}

TEST(arming_needs_the_capability)
{
	NEED_MODULE();
	NEED_VM();
	ASSERT_EQ(0, prctl(PR_CAPBSET_DROP, CAP_PERFMON) | prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN));
	EXPECT_NE(0, shell("echo all >" PARAMETER).status);
	EXPECT_STREQ("off\n", shell("cat " PARAMETER).out);
}

TEST_HARNESS_MAIN
