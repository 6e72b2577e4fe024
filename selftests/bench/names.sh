#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What it adds to a dump, in guest instructions, to name events from perf's files and from libpfm4.
set -euo pipefail
kernel=${KERNELS%% *}

# cost MACHINE EVENT-FOLDER FIRST-SELECTOR STRIDE EVENT...: of naming the first two events, and all;
# then of one selector that has no name.
cost() {
	# shellcheck disable=SC2016
	"$SELFTESTS/vm/run" -k "$kernel" -i -m "$1" -t 120 -f "$(command -v stopwatch)" \
		"export PMUDBG_EVENTS=$2; msr=$3 stride=$4; set -- ${*:5}"'
		named() {
			[ "$(pmudbg dump | grep -cE "counting +[[:alnum:]_.:]+( +held|\$)")" = $1 ] || exit 3
		}
		insmod /pmudbg.ko
		stopwatch 5 pmudbg dump
		n=0
		for event; do
			pmuctl wr 0 $((msr + stride * n)) $((0x530000 | event))
			n=$((n + 1))
			[ $n != 2 ] && [ $n != $# ] || stopwatch 5 pmudbg dump
		done
		named $#
		while [ $n != 0 ]; do
			pmuctl wr 0 $((msr + stride * (n -= 1))) 0
		done
		pmuctl wr 0 $msr 0x5377ee
		named 0
		stopwatch 5 pmudbg dump
	' | awk 'NR == 1 { idle = $1 } NR > 1 { printf "%d ", $1 - idle } END { print "" }'
}

# report TITLE LIBPFM4'S-COSTS FILES'-COSTS
report() {
	echo "$2 $3" | awk -v title="$1" '{
		split("2 events,6 events,no name", what, ",")
		for (i = 1; i <= 3; i++)
			printf "%s, %s: libpfm4 %.2f million, the files %.2f million, %.2f of libpfm4\n",
			       title, what[i], $i / 1e6, $(i + 3) / 1e6, $(i + 3) / $i
	}'
}

installed=/usr/share/pmudbg/events
# None of these has a generic name, which would come before libpfm4's.
intel=(0x01c5 0x02c4 0x81d0 0x02c2 0x01d1 0x0e12)
amd=(0xc4 0xc6 0xca 0xc8 0xc9 0xc1)
pfm=$(cost sapphirerapids '' 0x186 1 "${intel[@]}")
files=$(cost sapphirerapids $installed 0x186 1 "${intel[@]}")
report "Sapphire Rapids" "$pfm" "$files"
pfm=$(cost zen4 '' 0xc0010200 2 "${amd[@]}")
files=$(cost zen4 $installed 0xc0010200 2 "${amd[@]}")
report "Zen 4" "$pfm" "$files"
