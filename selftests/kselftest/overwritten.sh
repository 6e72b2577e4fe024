#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Asked against held: each register is overwritten under a running event.
# test-machines: skylake zen4
# test-older-kernels: skylake
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/sysrq.sh"
. "$SELFTESTS/lib/events.sh"
. "$SELFTESTS/lib/manual.sh"
need_model
pmuctl live count pmi

# The encodings of branch misses and of instructions, from the vendors' manuals.
case $MACHINE in
zen4) selector=0xc0010200 count=0xc0010201 global=0xc0000301 misses=0x5300c3 ;;
*) selector=0x186 count=0xc1 global=0x38f misses=0x5300c5 ;;
esac

# poke MSR VALUE [COMMANDS]: doctor, after that write under an event on CPU 1.
poke() {
	run pmuctl event -C 1 -e 5 sh -c "pmuctl wr 1 $1 $2; $(saving list events --json)${3-} pmudbg doctor --json"
	like "events agrees about $1 = $2" "$(of list '.events[] | "\(.reason) \(.fix)"')" "^overwritten .*-r $1\$"
}

evidence() {
	finding "$1" '"\(.cpus) \(.evidence) \(.fix)"'
}

poke $selector 0x4300c0 "$(saving saved dump --json)$(saving dump dump)$(saving map dump --map)
	taskset 2 sh -c 'echo p >/proc/sysrq-trigger';"
is "another event on the counter" "$status $(problems)" "1 counter-overwritten"
like "has both values, and the command that finds the writer" "$(evidence counter-overwritten)" \
	"^\\[1\\] .*asked for $misses .*holds 0x4300c0 .*run: pmudbg trace -C 1 -r $selector\$"
is "dump saves both" "$(of saved '.cpus[1].counters[0].overwritten | map([.msr, .asked, .held])')" \
	"[[\"$selector\",\"$misses\",\"0x4300c0\"]]"
like "and prints them" "$(tr -s '\n ' ' ' <dump)" "counter-overwritten: .*asked for $misses .*holds 0x4300c0"
like "the map marks the counter" "$(cat map)" '^PMC0 +\.!$'
run pmudbg doctor --json saved
is "the saved dump gives the same verdict" "$(problems)" counter-overwritten
dmesg | grep 'CPU#1: ' | tail -n 40 >log
run pmudbg doctor --json log
is "and so does SysRq-p" "$(problems)" counter-overwritten

poke $count 5
like "a count that has jumped back" "$(evidence counter-overwritten)" "left it at 0x8000.*-r $count\$"
poke $count 0xf00000000000
like "or ahead" "$(evidence counter-overwritten)" "jumped to 0xf000"
unlike "which no lost interrupt explains" "$(finding counter-overwritten .message)" "lost"
poke $global 0
like "the global enable" "$(evidence counter-overwritten)" "bit 0: perf asked for 1, and it holds 0.*-r $global\$"
run pmuctl event -C 1 -e 5 pmuctl event -C 1 -e 4 sh -c "pmuctl wr 1 $selector 0; pmudbg events"
like "only the event on that counter is overwritten" "$(tr -s '\n ' ' ' <run.out)" \
	"overwritten: .* branch-misses .*holds 0x0 \(off\).*counting: .* branches .*1 overwritten, 1 counting"
run pmuctl event -C 1 -e 5 sh -c "pmudbg events --watch >watched 2>begun & until [ -s begun ]; do sleep 0.1; done
	pmuctl wr 1 $selector 0; kill \$!; wait"
like "a watch sees it happen" "$(cat watched)" "counting on PMC0 -> overwritten on PMC0"
run pmuctl event -C 1 -c 100000 -u pmudbg doctor --json
is "an interrupt that comes late is no jump" "$(problems)" ""

pmuctl live count
run pmuctl event -C 1 -c 100000 sh -c 'taskset 2 pmuctl spin 50; pmudbg doctor --json'
like "an interrupt that never comes is a suspect" "$(json '.findings[].message')" "lost overflow interrupt"
pmuctl live count pmi

# Slow interrupts have lowered the cap, perhaps so far that it really would kill the watchdog.
echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
watchdog 1
run pmudbg doctor --json
is "a healthy watchdog" "$(problems)" ""
if [ "$MACHINE" = zen4 ]; then
	pmuctl wr 1 $selector 0
	run pmudbg doctor --json
	like "a watchdog whose counter was turned off" "$(evidence watchdog-dead)" '^\[1\] .*holds 0x0 \(off\)'
	done_testing
fi

for write in "0x38d 0x30" "0x30a 0"; do
	# shellcheck disable=SC2086
	pmuctl wr 1 $write
	run pmudbg doctor --json
	is "$write under the watchdog" "$(problems)" "counter-overwritten watchdog-dead"
	like "says on which CPU, and what to trace" "$(evidence watchdog-dead)" \
		"^\\[1\\] .*nmi_watchdog=1.*trace -C 1 -r ${write% *}\$"
	watchdog 0
	watchdog 1
done
watchdog 0

hold pmuctl event -C 1 -e 5
pmuctl wr 1 0x186 0x4300c0
example commands/dump.md "pmudbg dump -C 1"
release

run pmuctl event -C 1 -t 4 -e 0x1b7 sh -c 'pmuctl wr 1 0x1a6 0x10001; pmudbg doctor --json'
like "an extra register" "$(evidence counter-overwritten)" "asked for 0x0, and it holds 0x10001.*-r 0x1a6\$"

# The watchdog overflows at once when its counter is moved up to the end.
watchdog 1
echo 100 >/proc/sys/kernel/perf_event_max_sample_rate
pmuctl wr 1 0x30a 0xffffffffff00
taskset 2 pmuctl spin 100
run pmudbg doctor --json
if [ "$(pmuctl rd 1 0x38d)" = 0x00000000000000b0 ]; then
	is "a watchdog that the kernel has started again is only suspected" "$(finding watchdog-dead .suspected)" true
else
	is "a watchdog that perf has throttled for good" "$(problems)" watchdog-dead
	like "names the sysctl" "$(evidence watchdog-dead)" "max_sample_rate = 100.*sysctl kernel.perf_event_max_sample_rate="
	is "and gets no advice to sample less" "$(finding throttled .id)" ""
	run pmudbg events --json
	is "events has it as throttled" "$(json '[.events[] | [.cpu, .reason]] | sort')" '[[0,"counting"],[1,"throttled"]]'
fi
done_testing
