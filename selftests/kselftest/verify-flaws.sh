#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each flaw is caught by its own check, on its CPU and counter, and nowhere else.
# test-machines: skylake zen4
# test-programs: jq
# test-vm: --exact
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/manual.sh"
. "$SELFTESTS/lib/probe.sh"
. "$SELFTESTS/lib/verify.sh"
need_model

# caught ID:CPU:COUNTER...: each of these fails in the last run, and no other counter fails at all.
caught() {
	for expected; do
		like "$expected fails" " $(with fail) " " $expected "
	done
	is "and nothing elsewhere" "$status $(with fail '.cpu, .counter')" \
		"1 $(printf '%s\n' "$@" | cut -d: -f2- | sort -u | xargs)"
}

# The first counter is the one that sampling takes, and the first witness of a fixed one.
case $MACHINE in
zen4) first=PMC0 other=PMC4 last=PMC5 ;;
*) first=FIXED0 other=FIXED1 last=FIXED2 ;;
esac

flaws 0 lost-pmi:$first rdpmc-wrong:PMC1 never-stops:PMC3
flaws 1 dead:$first overcount:PMC1 undercount:PMC2 ring-ignored:$other narrow:$last
run pmudbg verify --json
caught overflow:0:$first rdpmc:0:PMC1 switch:0:PMC3 \
	count:1:$first count:1:PMC1 count:1:PMC2 ring:1:$other width:1:$last
figures() {
	json ".checks[] | select(.id == \"$1\" and .cpu == $2 and .counter == \"$3\") | $4"
}
is "one in 8 too many" "$(figures count 1 PMC1 '.measured / .expected * 8 | round')" 9
is "one in 64 too few" "$(figures count 1 PMC2 '.measured / .expected * 64 | round')" 63
is "32 bits of 48" "$(figures width 1 $last '[.measured, .expected]')" "[32,48]"
is "no interrupt of five" "$(figures overflow 0 $first '[.measured, .expected]')" "[0,5]"
is "the LBR is seen through another counter" "$(json '[.checks[] | select(.id == "lbr") | .verdict]')" \
	'["pass","pass"]'
is "each failure has its figures and a cause" \
	"$(json '[.checks[] | select(.verdict == "fail") | .expected != .measured and .reason != null] | all')" true

flaws 0 spike:PMC1
run pmudbg verify --json --only count -C 0
is "one count that is far too high is no pass" "$(with inconclusive) $(with fail)" "count:0:PMC1 "
like "and the reason says so" "$(figures count 0 PMC1 .reason)" "comes and goes"

flaws 0 lbr-stale
flaws 1 lbr-wrong
run pmudbg verify --json --only lbr,lbr-filter,precise
caught lbr:0:null lbr:1:null
like "a stale LBR" "$(reasons '.id == "lbr" and .cpu == 0')" "has not recorded"
like "and a wrong one" "$(reasons '.id == "lbr" and .cpu == 1')" "not the branches that ran"

# AMD's driver would warn of the status bits that these leave, and that fails the boot.
flaws 0 lost-pmi:$last
flaws 1 lost-pmi
run pmudbg verify --json --only overflow,precise
is "no interrupt on one counter, and on all" "$(with fail '.cpu, .counter' | grep -o '0:[^ ]*') $(with pass .id,.cpu |
	grep -c overflow:1)" "0:$last 0"
if [ "$MACHINE" = zen4 ]; then
	# A task's own counters are off during a switch of tasks, and IBS can interrupt there.
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	run confine -u pmudbg verify --json --only overflow,precise -C 1
	like "IBS then needs counters of the whole CPU" "$(with skip .id) $(reasons '.id == "precise"')" \
		"^precise .*perf_event_paranoid=0"
	run pmudbg verify --json --only overflow,precise -C 1
	is "with which it passes" "$(with pass .id)" precise
fi
flaws 0
flaws 1
[ "$MACHINE" = skylake ] || done_testing

flaws 1 overcount:PMC0 undercount:FIXED1
run pmudbg verify --json --only count -C 1
caught count:1:FIXED1 count:1:PMC0

flaws 1 lost-pmi:PMC2
example commands/verify.md 'pmudbg verify --only overflow,rdpmc,lbr'
is "a failure is status 1" "$status" 1
fits "the text"
example commands/verify.md 'pmudbg verify --only overflow -C 1 --tap'
is "TAP keeps its plan" "1..$(grep -cE '^(not )?ok [0-9]+ ' run.out)" "$(sed -n 2p run.out)"
done_testing
