#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pmudbg dump beside a loop of rdmsr, in guest instructions; then how it grows with the CPUs.
set -euo pipefail
PATH=$PATH:/usr/sbin
kernel=${KERNELS%% *}
programs=(-f "$(command -v rdmsr)" -f "$(command -v stopwatch)")

# shellcheck disable=SC2016
RACE='
	insmod /pmudbg.ko
	registers="0x38f 0x38e 0x390 0x38d 0x3f1 0x1d9 0x345 0x186 0xc1 0x187 0xc2 0x188 0xc3
		   0x189 0xc4 0x309 0x30a 0x30b"
	stopwatch 5 sh -ec "for msr in $(echo $registers); do rdmsr \$msr; done"
	stopwatch 5 pmudbg dump
	pmuctl wr 0 0x186 0x5301c5
	pmuctl wr 0 0x187 0x532724
	stopwatch 5 pmudbg dump'

report() {
	echo "Linux $kernel:"
	awk 'BEGIN { split("rdmsr loop,dump of an idle PMU,dump with two events to name", name, ",") }
	     NR == 1 { peer = $1 }
	     { printf "  %-28s %5.1f million instructions, %.2f of the loop\n", name[NR], $1 / 1e6, $1 / peer }
	     END { exit NR != 3 }'
}

"$SELFTESTS/vm/run" -k "$kernel" -i -m skylake "${programs[@]}" "$RACE" | report

for cpus in 2 8; do
	# shellcheck disable=SC2016
	"$SELFTESTS/vm/run" -k "$kernel" -m skylake -c "$cpus" "${programs[@]}" '
		insmod /pmudbg.ko
		before=$(pmuctl tally)
		echo $(stopwatch 20 pmudbg dump) $before $(pmuctl tally)
	' | awk -v cpus="$cpus" '{ printf "%d CPUs in the VM: %.1f ms, %d KiB, %d register reads\n",
					  cpus, $1 / 1e6, $2, ($10 - $4) / 20 }'
done

dump-scale
