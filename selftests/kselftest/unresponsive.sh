#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# CPUs that spin with interrupts off. A command that waited for one would never end here.
# test-machines: skylake zen4
# test-quick: skylake
# test-cpus: 5
# test-programs: jq
# test-vm: --faults
# test-cmdline: rcupdate.rcu_cpu_stall_suppress=1 nosoftlockup sysctl.kernel.hung_task_timeout_secs=0
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/events.sh"
need_module
need_model

CULPRIT=/sys/module/culprit/parameters
DEBUGFS=/sys/kernel/debug/pmudbg

# stick HOW CPU...
stick() {
	how=$1
	shift
	for cpu; do
		echo "$cpu" >$CULPRIT/cpu
		echo "$how" >$CULPRIT/do
	done
}

# perf's handler sees every NMI, and here it is so slow that Linux may lower the sample rate.
dump_by_nmi() {
	rate=$(cat /proc/sys/kernel/perf_event_max_sample_rate)
	run pmudbg dump --json --nmi
	echo "$rate" >/proc/sys/kernel/perf_event_max_sample_rate
}

json_of() {
	jq -r "$2" "$1"
}

module_is_idle() {
	[ "$(cat /sys/module/pmudbg/refcnt)" -eq 0 ]
}

tool_has_ended() {
	! grep -qs '(pmudbg) [^Z]' /proc/[0-9]*/stat
}

# A second after the last event of a task was closed, perf patches the kernel's text. A stuck CPU
# would hold that up for good, on the CPU that runs this test.
settle() {
	sleep 2
}

unstick() {
	echo 0 >$CULPRIT/stuck
	ok "the module is free once the CPUs answer" wait_for module_is_idle
}

# The scheduler would leave a task on a CPU that is stuck.
taskset -p 1 $$ >/dev/null
insmod /culprit.ko hangs=1
trap 'echo 0 >$CULPRIT/stuck; exit 1' TERM
pmudbg dump --json >before.json
hold pmuctl event -C 1 -e 5
settle

stick spin 1
run pmudbg dump --json
cp run.out stuck.json
is "dump has the other CPUs, and lists this one" \
	"$status $(json '[[.cpus[].cpu], .unresponsive]')" "1 [[0,2,3,4],[1]]"
for options in '' --map; do
	run pmudbg dump $options
	like "dump $options says so" "$status $(tr '\n' ' ' <run.out)" '^1 .*CPU 1 does not answer'
done
run pmudbg dump --sysrq
like "as does --sysrq" "$status $(grep CPU#1 run.out)" '^1 CPU#1: unresponsive$'
run pmudbg dump --json -C 0,2
is "a CPU that was not asked for does not count" "$status $(json .unresponsive)" "0 []"
run pmudbg dump --json -C 1
cp run.out alone.json
is "and one alone makes a dump" "$status $(json '[.cpus, .unresponsive]')" "1 [[],[1]]"

# The model's own view of the CPU is the witness.
pmuctl wr 1 "$(json_of before.json '[.cpus[1].registers[] | select(.name | test("^PERF_?(EVTSEL|CTL)3$"))][0].msr')" 0x1234
nmis() { awk '$1 == "NMI:" { print $2, $3, $4 }' /proc/interrupts; }
read -r before0 before1 before2 <<END
$(nmis)
END
dump_by_nmi
cp run.out nmi.json
is "--nmi reads it too, and it still counts as unresponsive" \
	"$status $(json '[[.cpus[].cpu], .unresponsive, [.cpus[] | select(.stuck).cpu]]')" "1 [[0,1,2,3,4],[1],[1]]"
is "with its registers and owners" \
	"$(json '.cpus[1] | [any(.registers[]; .value == "0x1234"), [.counters[].owner.comm // empty]]')" '[true,["pmuctl"]]'
like "and where it is stuck" "$(json '.cpus[1].stuck.stack[0]')" '^culprit_spin\+.*\[culprit\]$'
is "one NMI went to that CPU alone" "$(nmis)" "$before0 $((before1 + 1)) $before2"
run pmudbg decode nmi.json
like "the saved dump keeps the stack" "$out" '^ +culprit_spin\+'
run pmudbg doctor --json nmi.json
is "doctor finds nothing else, and points to it" \
	"$(json '[.findings[] | select(.severity != "info") | .id, (.evidence | test("culprit_spin")), (.fix | test("dump --nmi"))]')" \
	'["cpu-unresponsive",true,true]'

unresponsive='[.findings[] | select(.id == "cpu-unresponsive") | .severity, .cpus]'
cat $DEBUGFS/registers >debugfs.txt
for what in '' --active stuck.json alone.json debugfs.txt; do
	run pmudbg doctor --json $what
	is "doctor $what gives an error" "$status $(json "$unresponsive")" '1 ["error",[1]]'
done
run pmudbg doctor --json -C 0,2
is "doctor -C leaves it out" "$status $(json "$unresponsive")" "0 []"
run pmudbg doctor --json --active -C 0
like "but opens no event, for which Linux would wait" "$(json '.findings[].message')" "No event was opened"

run pmudbg lbr --json
is "lbr has the other CPUs" "$status $(json '[[.cpus[].cpu], .unresponsive]')" "1 [[0,2,3,4],[1]]"
run pmudbg events --json
is "events has even this CPU's" "$status $(json '[[.events[].cpu], .unresponsive]')" "1 [[1],[1]]"
run pmudbg diff --json before.json
is "diff reports it, and not its registers" \
	"$status $(json '[.changes[] | [.cpu, .kind, .after]]')" '1 [[1,"cpu","unresponsive"]]'
is "debugfs has the other CPUs" "$(grep -c ' pmu: ' debugfs.txt)" 4
is "and says so in each file" "$(cat $DEBUGFS/cpu1/registers $DEBUGFS/cpu1/lbr | uniq -c | xargs)" \
	"2 CPU#1: unresponsive"

for command in 'trace -- true' 'catch -C 0 -- true' 'record -e cpu-clock -- true' probe 'probe -e cycles' verify; do
	# shellcheck disable=SC2086
	run pmudbg $command
	like "$command names the CPU that is in its way" "$status $err" '^2 .*CPU 1 does not answer'
done
run sh -c 'echo all >/sys/module/pmudbg/parameters/catch'
like "and so does the parameter" "$status $(dmesg | tail -n 1)" '^1 .*CPU 1, which does not answer'
run rmmod pmudbg
is "the module stays until the CPU has answered" "$status" 1

# This process waits in close(), after perf has forgotten who opened the event.
taskset -p 4 "$holder" >/dev/null
kill "$(cat held)"
wait_for test ! -e "/proc/$(cat held)"
sleep 1
like "an event that is being closed has its opener" "$(cat $DEBUGFS/events)" "owner: process $holder pmuctl"
unstick
wait "$holder"
run pmudbg dump --json
is "all is well afterwards" "$status $(json .unresponsive)" "0 []"

stick spin 1 2 3
run pmudbg dump --json
is "three CPUs are listed" "$status $(json .unresponsive)" "1 [1,2,3]"
dump_by_nmi
is "and an NMI reaches each" "$(json '[.cpus[] | select(.stuck).cpu]')" "[1,2,3]"
unstick
stick spin 1 2 3
# This read ends with CPU 1, and each call that waits pins the module.
dd if=$DEBUGFS/registers bs=$(($(wc -c <$DEBUGFS/cpu0/registers) + 1)) count=1 >/dev/null 2>&1
is "a slow CPU makes the module ask all the others at once" "$(cat /sys/module/pmudbg/refcnt)" 3
unstick

unknown_nmis() {
	dmesg | grep -c 'NMI received for unknown'
}

has_unknown_nmi() {
	[ "$(unknown_nmis)" -gt 0 ]
}

stick hang 2
dump_by_nmi
is "a CPU that is stuck in an NMI cannot be read" "$status $(json '[.unresponsive, [.cpus[].cpu]]')" "1 [[2],[0,1,3,4]]"
unstick
is "no NMI of ours was called unknown, not even that late one" "$(unknown_nmis)" 0

stick spin 1
dump_by_nmi
echo poke >$CULPRIT/do
ok "and an unknown one right after ours is not swallowed" wait_for has_unknown_nmi
unstick

# Sessions and watchers that were there first
pmudbg trace --json >trace.out 2>trace.err &
tracer=$!
pmudbg catch >catch.out 2>catch.err &
catcher=$!
pmudbg catch >/dev/null 2>killed.err &
killed=$!
pmudbg record -e cpu-clock -C 0 -F 10 >/dev/null 2>record.err &
recorder=$!
pmudbg dump --watch --json >watch.out 2>watch.err &
watcher=$!
pmudbg events --watch >/dev/null 2>events.err &
lister=$!
for name in trace catch killed watch events; do wait_for test -s $name.err; done
wait_for grep -q '^session' $DEBUGFS/sessions
like "Linux cannot stall a command by making it a huge page" "$(cat /proc/$watcher/status)" '^THP_enabled:.0'
stick spin 3
ok "dump --watch reports the change" wait_for grep -q '"after":"unresponsive"' watch.out
ok "events --watch says so too" wait_for grep -q 'CPU 3 does not answer' events.err
kill -9 $killed
wait $killed
is "a session can be killed" $? 137
statuses=
for pid in $tracer $catcher $recorder $watcher $lister; do
	kill "$pid"
	wait "$pid"
	statuses="$statuses $?"
done
is "the others end when they are told to" "$statuses" " 1 1 1 1 1"
is "each session names the CPU" "$(cat trace.err catch.err record.err | grep -c 'CPU 3 does not answer')" 3
like "and the trace has its summary" "$(cat trace.out)" '"record":"summary"'
unlike "catch does not say that all was well" "$(cat catch.out)" "No fault"
unstick
ok "the child to which record left its events closes them" wait_for tool_has_ended
settle

stick lock 2
run pmudbg events --json
like "events whose lock the CPU holds are counted, not waited for" "$status $(tail -n 1 run.err)" '^1 .*1 event.* locked'
run pmudbg dump --json
is "dump does not wait for them either" "$status $(json '[.unresponsive, .events.seen, .events.total]')" "1 [[2],0,1]"
unstick
rmmod culprit
is "no other NMI was unknown" "$(unknown_nmis)" 1
ok "and the module can go" rmmod pmudbg
done_testing
