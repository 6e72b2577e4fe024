#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# pmudbg beside stock perf on a known workload. It holds on any PMU, within the stated tolerances.
# test-machines: skylake zen4
# test-older-kernels: skylake
# test-vm: --exact
# test-programs: jq perf
. "$SELFTESTS/lib/tap.sh"
need_module
need_pmu

# known-loop retires 5,000,004 instructions, which makes 99 periods.
PERIOD=50021
pmu=$(core_pmus | grep -xE 'cpu|cpu_core')

instructions=$(taskset -c 0 perf stat -x, -e "$pmu/instructions/u" -- known-loop 2>&1 | cut -d, -f1)
near "perf stat counts the loop" "$instructions" 5000004 1
run taskset -c 0 pmudbg record --json -e instructions:u -c $PERIOD -- known-loop
near "the samples stand for as many instructions" $(($(json 'select(.seen) | .seen') * PERIOD)) "$instructions" 2
near "and lie in the loop" "$(json 'select(.ip) | .ip' | grep -c '^0x4010..$')" "$(json 'select(.seen) | .kept')" 2

# sysfs has the encoding, which the driver programs and dump reads back.
run perf stat -o /dev/null -C 0 -e "$pmu/branch-misses/u" -- pmudbg dump --json -C 0
held='.cpus[0].counters[] | select(.owner.comm == "perf")'
is "perf's counter is counting, with perf's event" \
	"$(json "$held | [.counting, (.terms | split(\",\")[0])]")" \
	"[true,\"$(cut -d, -f1 "$PMUS/$pmu/events/branch-misses")\"]"
done_testing
