#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What record refuses before it needs the module.
. "$SELFTESTS/lib/tap.sh"

# refused REGEX OPTION...
refused() {
	pattern=$1
	shift
	run pmudbg record -o kept "$@" -- touch ran
	like "refuses $*" "$status $err" "^2 pmudbg: .*$pattern"
}

echo precious >kept
refused "from 1 to 100000, not '100001'" -F 100001
refused "-c takes a number" -c 0
refused "-c or -F" -c 100000 -F 100
refused "cannot go with -a" -a -p 1
refused "-p takes a number.*'x'" -p 1,x
refused "no process 2147483647" -e cpu-clock -c 100000 -p 2147483647
refused "8191" -C 8191
refused "unknown branch filter 'indirect'" -j indirect
refused "--thunks needs" --thunks
refused "--brstack or --json" --brstack --json
refused "only one of --brstack, --perf-data" --brstack --perf-data
refused "cannot share the standard output" --perf-data --json -o -
for option in -g -ag --call-graph --call-graph=lbr; do
	refused "'perf record -g .*', then 'pmudbg classify" $option
done
refused "--filter 'cgroup under /abc'" -G abc
refused "unknown event 'cylces'.*did you mean 'cycles'" -e cylces
refused "did you mean 'L1-dcache-loads'" -e l1-dcahce-loads:u
refused "unknown event.*tracepoint" -e sched:sched_switch
refused "'x' are not modifiers" -e cycles:x
refused "several events" -e cycles,instructions
refused "one event" -e cycles -e instructions
refused "no PMU 'nosuch'" -e nosuch/event=1/
refused "closing slash" -e cpu/event=1
refused "column 8: cgroup takes only" --filter 'cgroup < /a'
refused "column 15: expected an operator" --filter 'cpu == 1' --filter 'pid 2'
for term in addr weight ins_lat txn mem_op mem_lvlnum phys_addr code_pgsz data_pgsz; do
	refused "cpu-clock cannot supply '$term'" -e cpu-clock --filter "cpu == 0 || $term == 0"
done
refused "cycles cannot supply 'weight'" -e cycles --filter 'weight > 100'

ok "the command never ran" test ! -e ran
is "the output file is untouched" "$(cat kept)" precious

run pmudbg record --filter "$(printf 'cgroup == /é\033, cpu = 1')"
is "the caret stands under the error" "$(sed 1d run.err)" '  cgroup == /é\x1b, cpu = 1
                        ^'
like "the column counts characters" "$err" "column 20:"

run pmudbg record -e cpu-clock --filter 'cpu == load, weight > 0'
like "another term's constant is pointed out" "$err" "'load' is not a constant of cpu"
done_testing
