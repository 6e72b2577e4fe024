#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Guest instructions to list 1,000 and 10,000 events, and the longest run with interrupts off.
set -eu

for kernel in $KERNELS; do
	echo "Linux $kernel"
	"$SELFTESTS/vm/run" -k "$kernel" -m skylake -i -t 900 -f "$(command -v events-scale)" '
		insmod /pmudbg.ko
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		events-scale'
done
