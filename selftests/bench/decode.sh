#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Time and peak memory of decode and doctor on piped logs of growing size, beside grep -ci on the same.
# One log is ordinary messages with a dump in every megabyte, and the other is nothing but dumps.
set -eu
. "$SELFTESTS/lib/sysrq.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for cpu in $(seq 0 63); do
	sysrq_intel "$cpu" 70000000f 0 b0 200000001 5300c4/800000000000
done | sed 's/^/[12345.678901] /' >round
for _ in $(seq 12); do cat round; done >dumps
{
	head -n 22 round
	seq 10000 | sed 's/.*/Mar  3 10:00:01 box kernel: [&.123456] usb 1-1: new high-speed USB device number & using xhci_hcd/'
} >ordinary

# measure FILE MEGABYTES COMMAND...: prints its CPU seconds and peak kilobytes.
measure() {
	yes "$1" | head -n $(($2 * 1000000 / $(wc -c <"$1") + 1)) | xargs cat >pipe &
	shift 2
	/usr/bin/time -o usage -f '%U %S %M' "$@" <pipe | wc -c >/dev/null
	tail -n 1 usage | awk '{ print $1 + $2, $3 }'
}

mkfifo pipe
printf '%-9s %5s %-14s %8s %9s %7s\n' log MB command "CPU s" "peak kB" "/grep"
for log in ordinary dumps; do
	for size in 10 "${MEGABYTES-1000}"; do
		peer=$(measure $log "$size" grep -ciE 'cpu#|rdmsr|wrmsr|hw-pmu')
		for command in decode "decode --json" "doctor -"; do
			# shellcheck disable=SC2086
			echo "$(measure $log "$size" pmudbg $command) $peer" |
				awk -v name=$log -v size="$size" -v command="$command" '{
					printf "%-9s %5d %-14s %8.2f %9d %7.1f\n", name, size, command,
						$1, $2, $1 / ($3 ? $3 : 0.01) }'
		done
	done
done
