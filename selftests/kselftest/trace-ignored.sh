#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Plain QEMU is a hypervisor that takes writes to the PMU and ignores them. With no model
# in the way, these writes also reach the tracepoint by the kernel's own path.
# test-machines: none
. "$SELFTESTS/lib/tap.sh"
need_vm
need_module

run pmudbg trace -r 0xc0010000 -- taskset -c 0 wrmsr 1 0xc0010000 0x430076
like "the write did not take" "$out" ' CPU 1 .* 0x430076, but it reads 0x0$'
like "its writer is known" "$out" 'writer: +wrmsr \(pid [0-9]+\), through /dev/cpu/N/msr, from another CPU'
unlike "and that is no change with no write seen" "$out" 'no write seen'
done_testing
