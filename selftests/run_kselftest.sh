#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# run_kselftest.sh [--raw | --tap FILE] [TEST...]: runs the tests in this folder, all of them by default.
# It loads $PMUDBG_KO, by default the pmudbg.ko beside it, unless the module is loaded already.
SELFTESTS=$(dirname "$(realpath "$0")")
FIXTURES=$SELFTESTS/fixtures
PATH=$SELFTESTS/bin:$FIXTURES:$PATH
export SELFTESTS FIXTURES PMUDBG_KO="${PMUDBG_KO:-$SELFTESTS/pmudbg.ko}"
. "$SELFTESTS/lib/runner.sh"
. "$SELFTESTS/lib/reset.sh"

# Prints why a test cannot run outside the project's VM, if so.
obstacle() {
	if [ -n "$(setting "$1" cmdline)$(setting "$1" registers)$(setting "$1" boot)" ]; then
		echo "needs a boot of the project's VM"
	elif [ "$(setting "$1" module)" = unloaded ] && [ -d /sys/module/pmudbg ]; then
		echo "needs pmudbg.ko unloaded"
	fi
	for program in $(setting "$1" programs); do
		command -v "$program" >/dev/null || echo "needs $program"
	done
}

run_one() {
	settings=$SELFTESTS/$1.settings
	label=${1%.sh}${LABEL:+ $LABEL}
	loaded=

	if [ -z "${MACHINE-}" ] && reason=$(obstacle "$settings" | grep -m1 .); then
		printf '=== begin %s\n1..0 # SKIP %s\n=== end 4 0\n' "$label" "$reason"
		return
	fi
	if [ "$(setting "$settings" module)" != unloaded ] && [ ! -d /sys/module/pmudbg ] &&
		[ -f "$PMUDBG_KO" ] && [ "$(id -u)" -eq 0 ]; then
		loaded=yes
		insmod "$PMUDBG_KO" || report_failure "$label" "insmod failed"
	fi
	run_test "$label" $(($(setting "$settings" timeout 300) * ${SLOWDOWN:-1})) "$SELFTESTS/$1"
	[ -z "$loaded" ] || [ -n "${MACHINE-}" ] || rmmod pmudbg
}

run_in_vm() {
	remember_state
	# For checkers.sh. A test may raise lockdown, after which this file no longer opens.
	# shellcheck disable=SC2094
	[ ! -e /proc/lockdep ] || exec 7>/sys/kernel/debug/kmemleak 8</sys/kernel/debug/kmemleak
	for test; do
		echo "<4>selftest: $test" >/dev/kmsg
		run_one "$test" 7>&- 8<&-
		restore_state || report_failure "$test $LABEL" "the module cannot be unloaded"
	done
	[ ! -e /proc/lockdep ] || run_test "checkers $LABEL" 600 "$SELFTESTS/lib/checkers.sh"
}

# The VM's own runner watches the console instead.
run_on_real_machine() {
	modprobe -q msr 2>/dev/null
	earlier=$(dmesg 2>/dev/null | grep -E "$KERNEL_WARNINGS")
	for test; do
		run_one "$test"
	done
	new=$(dmesg 2>/dev/null | grep -E "$KERNEL_WARNINGS" | grep -vxF "$earlier")
	[ -z "$new" ] || report_failure "kernel log ${LABEL-}" "the kernel warned: $new"
}

run_all() {
	# shellcheck disable=SC2046
	[ $# -gt 0 ] || set -- $(cat "$SELFTESTS/tests")
	if [ -n "${MACHINE-}" ]; then
		run_in_vm "$@"
	else
		run_on_real_machine "$@"
	fi
}

# What a reader of the report needs to know of the machine, without its name.
describe_machine() {
	uname -srvm
	grep -m5 -E '^(vendor_id|cpu family|model|microcode)' /proc/cpuinfo
	pmudbg --version
	perf version
	dmesg | grep -E 'Performance Events|PMU driver'
	grep -r . /sys/bus/event_source/devices/cpu*/caps/ /proc/sys/kernel/nmi_watchdog
}

case ${1-} in
--raw)
	shift
	run_all "$@"
	;;
--tap)
	TAP=${2:?--tap needs a file}
	shift 2
	{ echo "KTAP version 1" && describe_machine 2>&1 | sed 's/^/# /'; } >"$TAP" || exit 2
	run_all "$@" | tally
	;;
*)
	run_all "$@" | tally
	;;
esac
