#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# How probe's time grows with the number of PMUs, beside perf stat opening one event on each.
# The boxes are generated, and borrow the software PMU.
set -eu
. "$SELFTESTS/lib/probe.sh"
[ "$(id -u)" -eq 0 ] || { echo "skipped: needs root, for a mount namespace"; exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# best DIR COMMAND...: the least of 7 runs, in microseconds.
best() {
	dir=$1
	shift
	# shellcheck disable=SC2016
	with_pmus "$dir" sh -ec 'for _ in 1 2 3 4 5 6 7; do
		start=$(date +%s%N)
		"$@" >/dev/null 2>&1
		echo $((($(date +%s%N) - start) / 1000))
	done' sh "$@" | sort -n | head -n 1
}

printf '%6s %10s %10s %12s %12s\n' PMUs "probe ms" "us per PMU" "perf stat ms" probe/perf
for count in 50 500 5000; do
	make_boxes "$scratch/$count" uncore_cha 1 "$count" 1
	ours=$(best "$scratch/$count" pmudbg probe)
	peer=$(best "$scratch/$count" perf stat -a -e uncore_cha/clockticks/ true)
	awk -v n="$count" -v a="$ours" -v b="$peer" \
		'BEGIN { printf "%6d %10.1f %10.0f %12.1f %12.2f\n", n, a / 1e3, a / n, b / 1e3, a / b }'
done
