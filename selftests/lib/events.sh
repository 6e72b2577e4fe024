# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For tests that hold events open beside pmudbg.

# A group that needs every general counter, and the watchdog's too.
full_group() {
	case $MACHINE in
	zen*) echo '{cycles,branches,branch-misses,cache-misses,cache-references,instructions}' ;;
	*) echo '{cycles,branches,branch-misses,cache-misses,cache-references}' ;;
	esac
}

watchdog() {
	echo "$1" >/proc/sys/kernel/nmi_watchdog
}

# hold WRAPPER...: keeps the wrapper's events open in the background, until "release".
hold() {
	rm -f held
	# shellcheck disable=SC2016
	"$@" sh -c 'echo $$ >held; exec sleep 1000' 2>hold.err &
	holder=$!
	wait_for test -s held
}

release() {
	kill "$(cat held)"
	wait "$holder"
}

# saving NAME ARGUMENT...: a command for a wrapper to run, which saves pmudbg's output as NAME.
saving() {
	kept=$1
	shift
	printf 'pmudbg %s >%s; ' "$*" "$kept"
}

# of FILE FILTER
of() {
	jq -rc "$2" "$1"
}

# perf_says FILE: for each line of perf stat -x, the reason that its own times give.
perf_says() {
	awk -F, '/^#/ || NF < 5 { next }
		 { print ($4 == 0 ? "starved" : $5 < 99 ? "multiplexed" : "counting") }' "$1" |
		sort | uniq -c | xargs
}

# we_say FILE: the same from pmudbg events --json, for the events of perf.
we_say() {
	of "$1" '.events[] | select(.owner.comm == "perf") | .reason' | sort | uniq -c | xargs
}
