#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Guest instructions for each sample, beside perf record -B -N, on one CPU whose clock counts
# instructions. Each recorder takes a short run and a long one. The difference in CPU time, less
# the workload's own, is divided by the difference in samples, which leaves start-up out.
set -eu

if [ "${1-}" != guest ]; then
	exec "$SELFTESTS/vm/run" -i -m skylake -t 900 -f perf -f "$(command -v record-cost)" \
		-f "$FIXTURES/record-load" -f "$0:/record.sh" 'sh /record.sh guest'
fi

PERIOD=12500
PERF="perf record --no-bpf-event -B -N"

# measure SIZE RECORDER...: prints microseconds, peak KiB and samples.
measure() {
	size=$1
	shift
	# shellcheck disable=SC2086
	cost=$(record-cost "$@" $workload "$size" 2>/tmp/log) || { cat /tmp/log >&2; return 1; }
	! grep -E 'lost to|Lost|throttled' /tmp/log >&2 || return 1
	case "$workload $1" in
	pmuctl*) samples=$size ;;
	*pmudbg) samples=$(sed -nE 's/.* ([0-9]+) samples seen.*/\1/p' /tmp/log) ;;
	*perf) samples=$(perf report -i /tmp/out --stats | awk '/SAMPLE events/ { print $3; exit }') ;;
	*) samples=$((${cost% *} * 1000 / PERIOD)) ;;
	esac
	rm -f /tmp/out
	echo "$cost $samples"
}

row() {
	name=$1
	shift
	first=$(measure "$short" "$@")
	second=$(measure "$long" "$@")
	echo "$first $second $name"
}

# The first three rows are the workload alone, the bare interrupt and the peer.
table() {
	awk -v title="$1" '
		NR == 1 {
			own = $4 - $1
			printf "%-28s %8s %12s %10s %8s %17s\n", title, "samples", "instructions",
				"above bare", "to perf", "peak KiB, 1x 10x"
			next
		}
		{
			cost = ($4 - $1 - own) * 1000 / ($6 - $3)
			if (NR == 2)
				bare = cost
			if (NR == 3)
				perf = cost - bare
			name = $0
			sub(/^([0-9]+ )+/, "", name)
			printf "%-28s %8d %12.0f %10.0f %8.2f %10d %6d\n", name, $6, cost, cost - bare,
				perf ? (cost - bare) / perf : 0, $2, $5
		}' /tmp/rows
}

# recorders OPTION...
recorders() {
	set -- "$@" -o /tmp/out
	# shellcheck disable=SC2086
	row "perf record -B -N" $PERF "$@" --
	row "pmudbg --perf-data" pmudbg record "$@" --perf-data --
	row "pmudbg, summary" pmudbg record "$@" --
	row "pmudbg --json" pmudbg record "$@" --json --
	row "filtered by pid" pmudbg record "$@" --filter 'pid == 1' --
	row "filtered by cgroup" pmudbg record "$@" --filter 'cgroup == /empty' --
}

insmod /pmudbg.ko
mkdir /sys/fs/cgroup/empty
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
echo -1 >/proc/sys/kernel/sched_rt_runtime_us

workload="record-load spin" short=50 long=500
{
	row "no recorder" env
	# The timer of an event for the kernel fires all the same, and takes no sample of the loop.
	# shellcheck disable=SC2086
	row "bare interrupt" env $PERF -e cpu-clock:k -c $PERIOD -o /tmp/out --
	recorders -e cpu-clock:u -c $PERIOD
} >/tmp/rows
table "cpu-clock"

# A PMI for each round, with a full LBR. The workload keeps the CPU, so the buffer holds them all.
workload="pmuctl branches" short=500 long=5000
{
	row "no recorder" env
	# An event that has no buffer. 0x9 is PERF_SAMPLE_BRANCH_ANY | USER.
	row "bare interrupt" pmuctl event -u -c 100003 -b 0x9
	recorders -e cycles:u -c 100003 -j any,u -m 2048
} >/tmp/rows
table "cycles, 32 branches"
