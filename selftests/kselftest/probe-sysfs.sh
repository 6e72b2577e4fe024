#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Many PMUs, and odd ones. The boxes borrow the msr PMU, which takes modifiers as uncore does.
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/probe.sh"
need_root
need_program jq
[ -d "$PMUS/msr" ] || skip_all "needs the msr PMU"
msr=$(cat "$PMUS/msr/type")

make_boxes many uncore_cha 0 499 "$msr"
echo 1 >many/uncore_cha_100/type
run with_pmus many sh -c 'ulimit -n 5 && exec pmudbg probe'
is "500 PMUs need no more descriptors than one, and like boxes fold" \
	"$(awk '/^uncore/ { print $1, $7 }' run.out)" \
	"uncore_cha_{0..99} no
uncore_cha_100 yes
uncore_cha_{101..499} no"

make_boxes odd uncore_imc 0 1 "$msr"
make_boxes odd uncore_imc_free_running_with_a_very_long_name 0 1 "$msr"
make_boxes odd box 0 3 "$msr"
echo 4242 >odd/box_0/type
echo >odd/box_1/cpumask
echo 'event=0xff' >odd/box_2/events/a-bad-alias
echo 'no_such_term=1' >odd/box_2/events/a-worse-alias
rm odd/box_3/type
mv odd/uncore_imc_1 "odd/$(printf 'red\033[31m')"

run with_pmus odd pmudbg probe --json
is "a box opens on its own CPU" "$(pmu uncore_imc_0 '[.cpus, .event, .exclude_guest]')" \
	'[[0],"clockticks","rejected"]'
is "a box that opens nothing is unknown" "$(modifiers box_0)" "$(six unknown)"
like "with its errno" "$(pmu box_0 .reason)" ENOENT
like "a box whose CPUs are offline says so" "$(pmu box_1 .reason)" online
is "aliases that fail are passed over" "$(pmu box_2 .event)" clockticks
is "a PMU that vanished is left out" "$(pmu box_3 .name)" ""

run with_pmus odd pmudbg probe
fits "a long name"
unlike "a name cannot drive the terminal" "$out" "$(printf '\033')"
run with_pmus odd pmudbg probe --json UNCORE_IMC 'box_[12]' box_1
is "PMUs are named by family or pattern" "$(json '[.pmus[].name]')" \
	'["box_1","box_2","uncore_imc_0"]'

done_testing
