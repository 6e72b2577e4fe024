#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What holds on any host, whatever it allows.
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/probe.sh"

run pmudbg probe --json
is "a report is no finding" "$status" 0
is "every answer is one of four words" \
	"$(json '[.pmus[] | to_entries[] | select(.key | startswith("exclude_")).value]
		- ["accepted", "rejected", "denied", "unknown"]')" "[]"
expected=$(json 'if .cpu_wide.allowed then 0 else 1 end')
run pmudbg probe --cpu-wide
is "--cpu-wide agrees with the report" "$status" "$expected"
run pmudbg probe
fits "the report"

run confine -s 1 pmudbg probe --cpu-wide --json
is "seccomp is named" "$status $(json '[.cpu_wide.layer, .cpu_wide.errno]')" '1 ["seccomp","EPERM"]'
run confine -s kill pmudbg probe
is "a filter that kills is survived" "$status" 0
like "and named" "$out" "seccomp filter kills"
fits "its explanation"

run pmudbg probe no_such_pmu
is "an unknown PMU fails, with no report" "$status $out" "2 "
like "and is quoted" "$err" "no PMU 'no_such_pmu'"
run pmudbg probe --cpu-wide software
is "--cpu-wide takes no PMU" "$status" 2

done_testing
