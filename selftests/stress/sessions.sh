#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Sessions that are killed, starved, flooded with children or lose their cgroup.
# test-machines: skylake-guest skylake
# test-quick: skylake
# test-programs: jq
. "$SELFTESTS/lib/record.sh"
. "$SELFTESTS/lib/stress.sh"
hide_kallsyms

if on_model && has_lbr; then
	pmuctl live count pmi lbr
	event='-e cycles -c 1000003 -j any,u'
else
	event='-e cpu-clock -c 2000000'
fi

# Becomes the recorder, so it is for a job or a subshell.
record() {
	# shellcheck disable=SC2086
	exec pmudbg record --json $event "$@" 2>>record.err
}

spin() {
	while :; do :; done
}

spin &
spinner=$!

# Some die while they start, and some in mid-stream.
for round in $(seq "$(rounds 2 20)"); do
	record -a >/dev/null &
	first=$!
	record -p $spinner >/dev/null &
	[ $((round % 2)) -eq 0 ] || wait_for sessions_are 2
	nap 50
	kill -9 $first $!
	wait $first $! 2>/dev/null
done
ok "killed sessions end" wait_for sessions_are 0
ok "and release the module" wait_for module_is_idle

# shellcheck disable=SC2016
(record -- sh -c 'for a in 1 2 3 4; do (for b in $(seq $0); do (true &); done) & done; wait' \
	"$(rounds 10 100)") >storm
is "a fork storm is recorded" $? 0
all_printed "and every kept sample is printed" storm

mkdir /sys/fs/cgroup/doomed
echo $spinner >/sys/fs/cgroup/doomed/cgroup.procs
record -a --filter 'cgroup == /doomed' >doomed &
await_count kept 1
echo $spinner >/sys/fs/cgroup/cgroup.procs
ok "a cgroup can be removed while it is filtered on" rmdir /sys/fs/cgroup/doomed
await_count filtered $(($(counted filtered) + 50))
kill -TERM $!
wait $!
all_printed "and every kept sample is printed" doomed
is "only its task was kept" "$(jq 'select(.pid).pid' doomed | sort -u)" $spinner

record -a -m 2 >starved &
wait_for sessions_are 1
kill -STOP $!
ok "a reader that stops loses samples" await_count lost 1
run pmudbg dump
is "and holds nobody else up" "$status" 0
kill -CONT $!
kill -TERM $!
wait $!
all_printed "and every kept sample is printed" starved

kill $spinner
done_testing
