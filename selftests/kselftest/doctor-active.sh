#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# doctor --active, as more and more of the model works.
# test-machines: alderlake zen4
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/sysrq.sh"
need_model

verdict() {
	run pmudbg doctor --active --json
	is "$1" "$status $(problems)" "$2"
}

verdict "counters that read 0" "1 not-counting"
is "on every core type" "$(json '[.findings[] | select(.id == "not-counting") | .cpus[]] | sort')" "[0,1]"
pmuctl live count
verdict "no interrupt" "1 no-interrupt"
pmuctl live count pmi
verdict "an LBR that stays empty" "1 lbr-empty"
pmuctl live count pmi lbr
verdict "all works" "0 "
like "and is said to" "$(finding active-passed .message)" "advance.*interrupt arrives.*LBR fills"
done_testing
