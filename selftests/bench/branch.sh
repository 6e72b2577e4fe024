#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# CPU time to type one branch instruction, beside Zydis's minimal decode: the best of 25 passes.
exec branch-speed /lib/x86_64-linux-gnu/libc.so.6 /lib32/libc.so.6 /bin/bash "$(command -v perf)" \
	"$PMUDBG_CACHE/qemu/usr/bin/qemu-system-x86_64"
