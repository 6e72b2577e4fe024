#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# CPU time and peak memory of classify, beside those of the perf script that writes its input.
# The records are a real run through the C library, repeated. Each figure is the best of three.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
classify=(pmudbg classify --elf "$FIXTURES/libc-tour" --elf /lib/x86_64-linux-gnu/libc.so.6)
script=(perf script -F "pid,brstack" --show-mmap-events -i perf.data)

# measure COMMAND...: prints its seconds and KiB.
measure() {
	for _ in 1 2 3; do
		/usr/bin/time -f '%U %S %M' -o times "$@" >/dev/null
		awk '{ print $1 + $2, $3 }' times
	done | sort -n | sed -n 1p
}

# row NAME COMMAND...
row() {
	measure "${@:2}" | awk -v name="$1" -v peer="${peer% *}" \
		'{ printf "  %-26s %6.2f s %5.1fx %8d KiB\n", name, $1, peer / $1, $2 }'
}

branch-trace 32 /dev/null "$FIXTURES/libc-tour" >trace
for records in 1000000 10000000; do
	trace-to-perf-data $records perf.data <trace
	"${script[@]}" >script.txt
	peer=$(measure "${script[@]}")
	printf '%d records\n  %-26s %6.2f s\n' $records "perf script" "${peer% *}"
	row "classify" "${classify[@]}" script.txt
	row "classify --json" "${classify[@]}" --json script.txt
	row "classify --json --thunks" "${classify[@]}" --json --thunks script.txt
	row "classify --summary" "${classify[@]}" --summary script.txt
done
