#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each way into kdump. The crash kernel boots, and its vmcore-dmesg has the report.
# test-timeout: 1200
# shellcheck disable=SC2016
. "$SELFTESTS/lib/crash.sh"
need_debian_kernel

# dump_after SERIES CMDLINE HOW EXPECTED
dump_after() {
	die_in "$1" -m skylake -c 3 -a "$2" --kdump "
	insmod /pmudbg.ko catch=all
	hold 1 -e 1 -c 2
	drain
	$3
	sleep 600"
	is "the dump's log has one report" "$(reports_in '(lockup|panic)' guest.out)" 1
	run pmudbg decode --json guest.out
	is "of every CPU" "$(json '[.trigger.kind, .trigger.cpu, ([.cpus[].cpu] | sort)]')" "$4"
	is "with the sampler's period" "$(json '.cpus[] | select(.cpu == 1).counters[].owner | select(.comm).period')" 0x2
}

dump_after 6.1 '' 'culprit corrupt 0' '["panic",0,[0,1,2]]'
is "perf's damaged list costs only that CPU's owners" "$(json '[.cpus[0].counters[].owner.kind] | unique')" '["unknown"]'
is "and no second oops" "$(grep -c Oops guest.out)" 1
is "doctor finds the period alone" "$(warnings_in guest.out)" '["period-too-small"]'
run pmudbg decode --json console.log
is "the console has the CPU that failed" "$(json '.cpus[0].cpu')" 0
# The serial driver of 7.3 and of PREEMPT_RT needs no lock, and prints the rest by itself.
if [[ $kernel == 7.3 || $kernel == *-rt ]]; then
	is "and the others" "$(json '.cpus | length')" 3
else
	is "and no more, since it might have waited for a lock" "$(json '.cpus | length')" 1
	like "decode says where the others are" "$(json '.assumptions[]')" "vmcore-dmesg"
fi

dump_after 6.12 crash_kexec_post_notifiers 'echo c >/proc/sysrq-trigger' '["panic",0,[0,1,2]]'
is "doctor finds the period alone" "$(warnings_in guest.out)" '["period-too-small"]'
is "and this time the console has them all" "$(pmudbg decode --json console.log | jq '.cpus | length')" 3

dump_after 7.3 "$WATCHDOG nmi_watchdog=panic" lock_up '["lockup",1,[0,1,2]]'
is "the global control is as the handler found it" "$(register_of 1 PERF_GLOBAL_CTRL)" 0x70000000f
is "doctor finds the lockup and the period" "$(warnings_in guest.out)" '["hard-lockup","period-too-small"]'
done_testing
