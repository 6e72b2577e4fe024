#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Guest instructions for each sample, beside perf record -B -N, on one CPU whose clock counts
# instructions. Each recorder takes a short run and a long one. The difference in CPU time, less
# the workload's own, is divided by the difference in samples, which leaves start-up out.
set -eu

if [ "${1-}" != guest ]; then
	exec "$SELFTESTS/vm/run" -k "${KERNELS##* }" -i -m skylake -t 900 -f perf \
		-f "$(command -v record-cost)" -f "$(command -v record-branches)" \
		-f "$FIXTURES/record-load" -f "$0:/record.sh" 'sh /record.sh guest'
fi

PERIOD=12500
PERF="perf record --no-bpf-event -B -N"

# measure SIZE RECORDER...: prints microseconds, peak KiB, samples and SIZE.
measure() {
	size=$1
	shift
	# shellcheck disable=SC2086
	cost=$(record-cost "$@" $workload "$size" 2>/tmp/log) || { cat /tmp/log >&2; return 1; }
	! grep -E 'lost to|Lost|throttled' /tmp/log >&2 || return 1
	case "$workload $1" in
	*branches*) samples=$size ;;
	*pmudbg) samples=$(sed -nE 's/.* ([0-9]+) samples seen.*/\1/p' /tmp/log) ;;
	*perf) samples=$(perf report -i /tmp/out --stats | awk '/SAMPLE events/ { print $3; exit }') ;;
	*) samples=$((${cost% *} * 1000 / PERIOD)) ;;
	esac
	rm -f /tmp/out
	echo "$cost $samples $size"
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
			own = ($5 - $1) / ($8 - $4)
			printf "%-28s %8s %12s %10s %8s %17s\n", title, "samples", "instructions",
				"above bare", "to perf", "peak KiB, both"
			next
		}
		{
			cost = ($5 - $1 - own * ($8 - $4)) * 1000 / ($7 - $3)
			if (NR == 2)
				bare = cost
			if (NR == 3)
				perf = cost - bare
			name = $0
			sub(/^([0-9]+ )+/, "", name)
			printf "%-28s %8d %12.0f %10.0f %8.2f %10d %6d\n", name, $7, cost, cost - bare,
				perf ? (cost - bare) / perf : 0, $2, $6
		}' /tmp/rows
}

# recorders OPTION...
recorders() {
	set -- "$@" -o /tmp/out
	# perf's start varies by a million instructions, so its long run is longer.
	# shellcheck disable=SC2086
	(long=$longer && row "perf record -B -N" $PERF "$@" --)
	row "pmudbg --perf-data" pmudbg record "$@" --perf-data --
	[ "$workload" != record-branches ] || return 0
	row "pmudbg, summary" pmudbg record "$@" --
	row "pmudbg --json" pmudbg record "$@" --json --
	row "filtered by pid" pmudbg record "$@" --filter 'pid == 1' --
	row "filtered by cgroup" pmudbg record "$@" --filter 'cgroup == /empty' --
}

insmod /pmudbg.ko
# No sample is of the kernel, whose symbols would take perf most of the run to read.
mount --bind /dev/null /proc/kallsyms
mkdir /sys/fs/cgroup/empty
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
echo -1 >/proc/sys/kernel/sched_rt_runtime_us

workload="record-load spin" short=20 long=120 longer=320
{
	row "no recorder" env
	# The timer of an event for the kernel fires all the same, and takes no sample of the loop.
	# shellcheck disable=SC2086
	row "bare interrupt" env $PERF -e cpu-clock:k -c $PERIOD -o /tmp/out --
	recorders -e cpu-clock:u -c $PERIOD
} >/tmp/rows
table "cpu-clock"

# A PMI for each round, with a full LBR. The workload keeps the CPU, so the buffer holds them all.
short=500 long=6500 longer=12500
for workload in "pmuctl branches" record-branches; do
	{
		row "no recorder" env
		# An event that has no buffer. 0x9 is PERF_SAMPLE_BRANCH_ANY | USER.
		row "bare interrupt" pmuctl event -u -c 100003 -b 0x9
		recorders -e cycles:u -c 100003 -j any,u -m 4096
	} >/tmp/rows
	table "32 branches, of $([ "$workload" = record-branches ] && echo 1,200 || echo 6)"
done
