#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Guest instructions for each cpu-clock sample, beside perf record, on one CPU whose clock counts
# instructions. Each recorder runs a short loop and one ten times as long. The difference in CPU
# time, less the loop's own, is divided by the difference in samples, which leaves start-up out.
set -eu

if [ "${1-}" != guest ]; then
	exec "$SELFTESTS/vm/run" -i -t 900 -f perf -f "$(command -v record-cost)" \
		-f "$FIXTURES/record-load" -f "$0:/record.sh" 'sh /record.sh guest'
fi

SHORT=25
LONG=250
EVENT="-e cpu-clock -c 25000"

# measure MILLIONS RECORDER...: prints microseconds, peak KiB and samples.
measure() {
	millions=$1
	shift
	cost=$(record-cost "$@" record-load spin "$millions" 2>/tmp/log)
	samples=$(sed -nE 's/.*[( ]([0-9]+) samples.*/\1/p' /tmp/log)
	# perf does not count samples unless it reads them back.
	[ -n "$samples" ] || [ $# -eq 0 ] ||
		samples=$(perf report -i /tmp/out --stats | awk '/SAMPLE events/ { print $3; exit }')
	rm -f /tmp/out
	echo "$cost ${samples:-0}"
}

row() {
	name=$1
	shift
	echo "$(measure $SHORT "$@") $(measure $LONG "$@") $name"
}

insmod /pmudbg.ko
mkdir /sys/fs/cgroup/empty
# The first run of perf fills its cache of build ids.
perf record --no-bpf-event -q -e cpu-clock -c 25000 -o /tmp/out -- record-load spin 1
rm /tmp/out
# shellcheck disable=SC2086
{
	row "no recorder"
	row "perf record" perf record --no-bpf-event $EVENT -o /tmp/out --
	row "perf record -B -N" perf record --no-bpf-event -B -N $EVENT -o /tmp/out --
	row "pmudbg, summary" pmudbg record $EVENT -o /tmp/out --
	row "pmudbg --json" pmudbg record $EVENT --json -o /tmp/out --
	row "pmudbg --brstack" pmudbg record $EVENT --brstack -o /tmp/out --
	row "pmudbg, filtered by pid" pmudbg record $EVENT --filter 'pid == 1' -o /tmp/out --
	row "pmudbg, filtered by cgroup" pmudbg record $EVENT --filter 'cgroup == /empty' -o /tmp/out --
} | awk '
	NR == 1 {
		loop = $4 - $1
		printf "%-28s %8s %12s %8s %18s\n", "", "samples", "instructions", "to perf", "peak KiB, 1x 10x"
		next
	}
	{
		cost = ($4 - $1 - loop) * 1000 / ($6 - $3)
		if (NR == 2)
			perf = cost
		name = $0
		sub(/^([0-9]+ )+/, "", name)
		printf "%-28s %8d %12.0f %8.2f %11d %6d\n", name, $6, cost, cost / perf, $2, $5
	}'
