#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each part of the model's live mode, as stock perf sees it on an unmodified program.
# test-machines: skylake zen4
# test-quick: skylake
# test-programs: perf
# test-module: unloaded
. "$SELFTESTS/lib/tap.sh"
need_model

busy='BEGIN { for (i = 0; i < 20000; i++) sum += i }'

cycles() {
	perf stat -x, -e cycles awk "$busy" 2>&1 | cut -d, -f1
}

# One line for each sample.
samples() {
	perf record -qNB --no-bpf-event -e cycles:u -c 1000003 -b -o - awk "$busy" |
		perf script -i - -F ip,brstack
}

is "at first nothing counts" "$(cycles)" 0
pmuctl live count
ok "counters advance" [ "$(cycles)" -gt 20000 ]
is "without interrupts there is no sample" "$(samples)" ""

pmuctl live count pmi
run samples
like "overflows interrupt the program" "$out" '^ *[0-9a-f]{6,12} '
unlike "with an empty LBR" "$out" /

pmuctl live count pmi lbr
like "the LBR fills" "$(samples)" '(0x[0-9a-f]+/0x[0-9a-f]+/P/[^ ]* +){8}'
done_testing
