#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# pmudbg dump beside a loop of rdmsr, in guest instructions; then how it grows with the CPUs.
set -eu
PATH=$PATH:/usr/sbin

# shellcheck disable=SC2016
"$SELFTESTS/vm/run" -i -m skylake -f rdmsr -f stopwatch '
	insmod /pmudbg.ko
	registers="0x38f 0x38e 0x390 0x38d 0x3f1 0x1d9 0x345 0x186 0xc1 0x187 0xc2 0x188 0xc3
		   0x189 0xc4 0x309 0x30a 0x30b"
	stopwatch 5 sh -ec "for msr in $(echo $registers); do rdmsr \$msr; done"
	stopwatch 5 pmudbg dump
	pmuctl event -C 0 -t 4 -e 0x01c5 pmuctl event -C 0 -t 4 -e 0x2724 stopwatch 5 pmudbg dump
' | awk 'BEGIN { split("rdmsr loop,dump of an idle PMU,dump with two events to name", name, ",") }
	NR == 1 { peer = $1 }
	{ printf "%-28s %5.1f million instructions, %.2f of the loop\n", name[NR], $1 / 1e6, $1 / peer }
	END { exit NR != 3 }'

for cpus in 2 8; do
	# shellcheck disable=SC2016
	"$SELFTESTS/vm/run" -m skylake -c "$cpus" -f stopwatch '
		insmod /pmudbg.ko
		before=$(pmuctl tally)
		echo $(stopwatch 20 pmudbg dump) $before $(pmuctl tally)
	' | awk -v cpus="$cpus" '{ printf "%d CPUs in the VM: %.1f ms, %d KiB, %d register reads\n",
					  cpus, $1 / 1e6, $2, ($10 - $4) / 20 }'
done

dump-scale
