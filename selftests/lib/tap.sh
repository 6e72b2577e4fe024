# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# TAP for shell tests, in busybox ash, dash and bash. A test starts in an empty folder.

tap_count=0
tap_failed=0
status=0
out=
err=

diag() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# Like diag, for standard input, and shown even if the test passes.
show() {
	sed 's/^/## /'
}

pass() {
	tap_count=$((tap_count + 1))
	printf 'ok %d %s\n' "$tap_count" "$1"
}

# fail NAME DETAIL...
fail() {
	tap_count=$((tap_count + 1))
	tap_failed=1
	printf 'not ok %d %s\n' "$tap_count" "$1"
	shift
	diag "$@" ${tap_command:+"last run: $tap_command" "status: $status" "stderr: $err"}
}

# skip NAME REASON
skip() {
	pass "$1 # SKIP $2"
}

skip_all() {
	echo "1..0 # SKIP $1"
	exit 4
}

done_testing() {
	echo "1..$tap_count"
	exit "$tap_failed"
}

# run COMMAND...: sets $status, $out and $err, and leaves the exact bytes in run.out and run.err.
run() {
	tap_command=$*
	status=0
	"$@" >run.out 2>run.err || status=$?
	# shellcheck disable=SC2034
	out=$(tr -d '\000' <run.out)
	err=
	[ ! -s run.err ] || err=$(tr -d '\000' <run.err)
	[ "$status" -ne 99 ] || fail "no sanitizer report"
}

# ok NAME COMMAND...
ok() {
	tap_name=$1
	shift
	if "$@"; then pass "$tap_name"; else fail "$tap_name" "failed: $*"; fi
}

# is NAME GOT EXPECTED
is() {
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "got:      $2" "expected: $3"; fi
}

tap_matches() {
	printf '%s\n' "$1" | grep -qE -- "$2"
}

# like NAME TEXT REGEX: some line of TEXT matches the extended regular expression.
like() {
	if tap_matches "$2" "$3"; then pass "$1"; else fail "$1" "no match for $3 in:" "$2"; fi
}

unlike() {
	if tap_matches "$2" "$3"; then fail "$1" "a match for $3 in:" "$2"; else pass "$1"; fi
}

# json FILTER: applies a jq filter to the output of the last run.
json() {
	jq -rc "$1" run.out
}

# wait_for COMMAND...: polls for up to about 20 seconds until COMMAND succeeds.
wait_for() {
	tap_tries=200
	until "$@"; do
		[ $((tap_tries -= 1)) -gt 0 ] || return 1
		sleep 0.1
	done
}

in_vm() {
	[ -n "${MACHINE-}" ]
}

on_model() {
	in_vm && [ "$MACHINE" != none ]
}

# Each of these skips the whole test, so they come first.
need_root() {
	[ "$(id -u)" -eq 0 ] || skip_all "needs root"
}

need_module() {
	need_root
	[ -d /sys/module/pmudbg ] || skip_all "needs pmudbg.ko loaded"
}

need_vm() {
	in_vm || skip_all "changes the machine, so runs only in the project's VM"
}

need_model() {
	on_model || skip_all "needs the VM's modelled PMU"
}

need_program() {
	command -v "$1" >/dev/null || skip_all "needs $1"
}

PMUS=/sys/bus/event_source/devices

# The names of perf's core PMUs: cpu, or one for each core type.
core_pmus() {
	for tap_pmu in "$PMUS"/cpu "$PMUS"/cpu_*; do
		[ ! -d "$tap_pmu" ] || echo "${tap_pmu##*/}"
	done
}

has_lbr() {
	grep -qs '^[1-9]' "$PMUS"/cpu*/caps/branches
}

# A PMU that works under ordinary programs: a real one, or the model in live mode.
need_pmu() {
	[ -n "$(core_pmus)" ] || skip_all "needs a PMU"
	on_model || return 0
	pmuctl live count pmi lbr
	# Emulated interrupts are so slow that the kernel would throttle every event.
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

need_lbr() {
	need_pmu
	has_lbr || skip_all "needs an LBR"
}

# rest_needs_model WHAT: ends the test on a real machine. In the VM the model is as it booted again.
rest_needs_model() {
	if ! on_model; then
		skip "$1" "needs the VM's modelled PMU"
		done_testing
	fi
	pmuctl restore
}

# near NAME GOT EXPECTED PERCENT: EXPECTED is above 0, and GOT within PERCENT of it.
near() {
	if [ "${3:-0}" -gt 0 ] && [ $((100 * ${2:-0})) -ge $(((100 - $4) * $3)) ] &&
		[ $((100 * ${2:-0})) -le $(((100 + $4) * $3)) ]; then
		pass "$1"
	else
		fail "$1" "got:      $2" "expected: $3, give or take $4%"
	fi
}
