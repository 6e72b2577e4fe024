#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Exact counting, as stock perf and Linux's own drivers see it on a program whose counts are known.
# test-machines: all
# test-quick: skylake zen4 alderlake diamondrapids
# test-vm: --exact
# test-programs: perf
# test-module: unloaded
. "$SELFTESTS/lib/tap.sh"
need_model
pmu=$(core_pmus | grep -xE 'cpu|cpu_core') || skip_all "Linux has no driver for this PMU"

# The program's first instruction has 5 bytes, and the loop's have 6, 6, 2 (and a UD2), 2 and 2.
LOAD=401005 JUMP=401011 COUNT=401015 BACK=401017

counts() {
	taskset -c 0 perf stat -x, -e "$1" known-loop 2>&1 | cut -d, -f1 | xargs
}

# samples FIELDS OPTION...: each distinct sample of the loop, after how often it came.
samples() {
	fields=$1
	shift
	taskset -c 0 perf record -qNB --no-bpf-event -o perf.data "$@" known-loop
	perf script -F "$fields" | sed -E 's|/[^0][^ ]*||g' | sort | uniq -c | sed -E 's/^ +//; s/ +/ /g'
}

instructions=$pmu/instructions/u branches=$pmu/branch-instructions/u
case $MACHINE in
p4)
	# Linux's driver writes a counter's previous period over its new one, so do without perf.
	taskset -p 2 $$ >/dev/null
	pmuctl wr 0 0x3b8 0x4000204
	pmuctl wr 0 0x36c 0x39000
	taskset -c 0 known-loop
	near "a counter that is set by hand gives the known count" $(($(pmuctl rd 0 0x30c))) 5000004 1
	done_testing
	;;
zhaoxin)
	# Since 6.11, Linux's driver lacks the fixed counters' address. The first event takes FIXED0.
	known=$(counts "{$instructions,$instructions,$branches}" | cut -d' ' -f2-)
	;;
*) known=$(counts "$instructions,$branches") ;;
esac
is "perf stat gives the known counts" "$known" "5000004 2000001"
case $MACHINE in
skylake | zen4 | alderlake) ;;
*) done_testing ;;
esac

# The last overflow comes in the last round, so its interrupt finds the program past the loop.
is "each overflow interrupts, at the end of its block" \
	"$(samples ip -e "$instructions" -c 100000 | xargs)" "49 $LOAD 1 401019"
like "the LBR holds the branches that ran" "$(samples brstack -e "$branches" -c 300000 -b)" \
	"^6( 0x$BACK/0x$LOAD 0x$JUMP/0x$COUNT){8}"
[ "$MACHINE" = skylake ] || done_testing

all="{$branches,$branches,$branches,$branches}"
pmuctl flaw 0 dead PMC1
pmuctl flaw 0 overcount PMC2
pmuctl flaw 0 undercount PMC3
pmuctl flaw 1 dead
is "a flaw is on one counter of one CPU" "$(counts "$all")" "2000001 0 2250001 1968751"
pmuctl flaw 0 none
is "and can be taken away" "$(counts "$all")" "2000001 2000001 2000001 2000001"
done_testing
