#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# doctor --active on a PMU that works, and on the model with one part after another broken.
# test-machines: alderlake zen4
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/sysrq.sh"
need_root
need_pmu

verdict() {
	run pmudbg doctor --active --json
	is "$1" "$status $(problems)" "$2"
}

verdict "a PMU that works" "0 "
like "is said to" "$(finding active-passed .message)" "advance.*interrupt arrives"
! has_lbr || like "with its LBR" "$(finding active-passed .message)" "LBR fills"

rest_needs_model "a broken PMU"
verdict "counters that read 0" "1 not-counting"
is "on every core type" "$(json '[.findings[] | select(.id == "not-counting") | .cpus[]] | sort')" "[0,1]"
pmuctl live count
verdict "no interrupt" "1 no-interrupt"
pmuctl live count pmi
verdict "an LBR that stays empty" "1 lbr-empty"
done_testing
