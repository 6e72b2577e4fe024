#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# verify must not take a busy or a closed PMU for a broken one, nor disturb its other users.
# test-machines: skylake zen4
# test-quick: skylake
# test-programs: jq script
# test-vm: --exact
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/events.sh"
. "$SELFTESTS/lib/manual.sh"
. "$SELFTESTS/lib/verify.sh"
need_model

SYSCTL=/proc/sys/kernel
case $MACHINE in
zen4) selector=0xc0010200 foreign=0x0000000000430076 watched=PMC0 ;;
*) selector=0x186 foreign=0x000000000043003c watched=FIXED1 ;;
esac

pmuctl wr 1 $selector $foreign
run pmudbg verify --json --only width
is "a CPU with another tool's counter is left alone" \
	"$status $(with pass .cpu) $(with inconclusive) $(pmuctl rd 1 $selector)" "0 0 width:1:null $foreign"
like "and the counter is named" "$(reasons '.cpu == 1')" "PMC0 of CPU 1 is enabled.*--trial"
run pmudbg verify --only width -C 1
like "so alone it is no pass" "$status $err" "^2 .*no check could run.*PMC0 of CPU 1"
run pmudbg verify --json --only width -C 1 --trial
is "unless it is told otherwise" "$status $(with pass .cpu)" "0 1"
pmuctl wr 1 $selector 0
rmmod pmudbg

# As most machines are: an ordinary user, the watchdog, no module and no event files.
mount -t tmpfs none /usr/share/pmudbg
echo 2 >$SYSCTL/perf_event_paranoid
watchdog 1
run confine -u pmudbg verify --json -C 1
is "nothing fails for a user beside the watchdog" "$status $(with fail)" "0 "
is "whose counter is named" "$(with inconclusive .counter)" $watched
like "with the way to free it" "$(reasons '.verdict == "inconclusive"')" "nmi_watchdog=0"
is "every check runs" "$(with pass .id)" "count lbr lbr-filter overflow precise rdpmc ring switch width"
like "the kernel's ring says what it needs" "$(reasons '.id == "ring" and .verdict == "skip"')" \
	"perf_event_paranoid=1"
is "the watchdog runs on" "$(cat $SYSCTL/nmi_watchdog)" 1
watchdog 0
echo 3 >$SYSCTL/perf_event_paranoid
run confine -u pmudbg verify --json
is "a user who may open nothing" "$status $(with pass)$(with fail)" "2 "
like "is told why" "$err" "no check could run.*perf_event_paranoid is 3"

sysctls() {
	grep . $SYSCTL/perf_* $SYSCTL/nmi_watchdog
}

echo 25 >$SYSCTL/perf_cpu_time_max_percent
before=$(sysctls)
run pmudbg verify --json --only overflow,width,lbr,lbr-filter,precise
is "slow interrupts are not taken" "$status $(with inconclusive .id)" "0 lbr lbr-filter overflow precise"
like "and it says what allows them" "$(reasons '.id == "overflow"')" "perf_cpu_time_max_percent=0"
is "so no sysctl changes" "$(sysctls)" "$before"
# That is one sample in a tick, which throttles at once.
echo 1 >$SYSCTL/perf_event_max_sample_rate
run pmudbg verify --json --only overflow -C 0
is "throttling is no failure" "$(with fail)" ""
like "and is named" "$(reasons '.verdict == "inconclusive"')" throttled
echo 100000 >$SYSCTL/perf_event_max_sample_rate
echo 0 >$SYSCTL/perf_cpu_time_max_percent

# rivals OPTION: nests a holder for each of more events than there are counters.
rivals() {
	for _ in 1 2 3 4 5 6 7; do
		echo pmuctl event -C 1 -e 4 "$@"
	done
}

# shellcheck disable=SC2046
hold $(rivals)
run pmudbg verify --json --only switch,overflow,lbr -C 1
is "events that take turns cause no failure" "$status $(with fail)" "0 "
is "nor hide a counter" "$(json '[.checks[] | select(.id == "overflow") | .verdict] | unique')" '["pass"]'
pmuctl flaw 1 lost-pmi PMC2
run pmudbg verify --json --only overflow -C 1
is "nor move the blame" "$(with fail)" overflow:1:PMC2
pmuctl flaw 1 none
release

# shellcheck disable=SC2046
hold $(rivals -p)
run pmudbg verify --json --only count -C 1
is "nor do pinned ones" "$(with fail) $(with pass .counter | grep -c PMC)" " 0"
like "which are named as the cause" "$(reasons '.verdict == "inconclusive"')" pinned
release
[ "$MACHINE" = skylake ] || done_testing

echo 0 >"$PMUS/cpu/rdpmc"
run pmudbg verify --json --only width,rdpmc -C 0
echo 1 >"$PMUS/cpu/rdpmc"
is "with RDPMC off, counters have no names" "$status $(with pass) $(with skip)" "0 width:0:null rdpmc:0:null"
is "but all are checked" "$(json '[.checks[] | select(.id == "width")] | length')" 7

TERM=linux script -qc "pmudbg verify --only width,rdpmc" /dev/null </dev/null | tr '\r' '\n' >terminal
like "a terminal shows progress" "$(cat terminal)" "^Checking: 3 of 4$"
like "until the results replace it" "$(cat terminal)" '\[KGenuineIntel'

example commands/verify.md 'pmudbg verify'
done_testing
