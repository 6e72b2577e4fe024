#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A healthy PMU passes, on every counter that CPUID gives it.
# test-machines: all
# test-quick: skylake zen4 alderlake diamondrapids
# test-older-kernels: skylake
# test-programs: jq
# test-vm: --exact
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/verify.sh"
need_module

case ${MACHINE-} in
p4 | unknown-vendor)
	run pmudbg verify --json
	is "a PMU that is not known is skipped, and that is no pass" "$status $(with skip .cpu)$(with pass)" "2 0 1"
	done_testing
	;;
esac
need_pmu

# Emulated CPUs are slow, and those of one type are alike.
case ${MACHINE-} in
'' | alderlake | arrowlake-h | pantherlake | skylake | zen4) set -- ;;
*) set -- -C 1 ;;
esac
run pmudbg verify --json "$@"

if ! on_model; then
	is "nothing fails" "$status $(with fail '.id, .cpu, .counter, .reason')" "0 "
	pmudbg verify | show
	rest_needs_model "what is checked"
fi

# From 6.11 on, Linux writes the start value of Zhaoxin's fixed counters to the wrong MSRs.
case $MACHINE-$(uname -r) in
zhaoxin-6.12.* | zhaoxin-7.3.*)
	is "the driver's fault is found" "$status $(with fail .counter)" "1 FIXED0 FIXED1"
	like "and named" "$(reasons '.id == "count"')" "driver for Zhaoxin"
	done_testing
	;;
esac
is "nothing fails" "$status $(with fail '.id, .cpu, .counter, .expected, .measured')" "0 "
is "or is left in doubt" "$(with inconclusive '.id, .cpu, .counter, .reason')" ""
is "the known loop is counted exactly" \
	"$(json '[.checks[] | select(.id == "count" and .event == "instructions") | .measured] | unique')" \
	"$(json '[.checks[0].expected]')"

# No count is known for the top-down counters FIXED4 and FIXED5, nor for Zhaoxin's bus cycles.
counters=$(pmudbg dump --json "$@" | jq -r --arg machine "$MACHINE" '[.cpus[] | .cpu as $cpu | .counters[].name |
	select(test("FIXED[45]") or . == "FIXED2" and $machine == "zhaoxin" | not) | "\($cpu):\(.)"] |
	sort | join(" ")')
for id in count ring switch overflow width rdpmc; do
	is "$id passes on each counter" "$(json "[.checks[] | select(.id == \"$id\" and .verdict == \"pass\") |
		\"\(.cpu):\(.counter)\"] | sort | join(\" \")")" "$counters"
done

verdicts() {
	json "[.checks[] | select($1) | .verdict] | unique | join(\" \")"
}

has_lbr && lbr=pass || lbr=skip
is "lbr goes by sysfs" "$(verdicts '.id == "lbr"')" "$lbr"
case $MACHINE in
k8 | skylake-guest | zen3 | zhaoxin) ;;
*) is "ind_jmp is among the filters" "$(verdicts '.event == "-j ind_jmp,u"')" pass ;;
esac
[ -d "$PMUS/ibs_op" ] || grep -qs '^[1-9]' "$PMUS"/cpu*/caps/max_precise && precise=pass || precise=skip
is "and so does precise" "$(verdicts '.id == "precise"')" "$precise"
is "whose addresses are exact" "$(json '[.checks[] | select(.exact) | .measured - .exact] | add // 0')" 0
done_testing
