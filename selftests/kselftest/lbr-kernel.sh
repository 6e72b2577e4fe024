#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Kernel text is read and named, kernel data is not, and kptr_restrict hides both.
# test-machines: skylake
. "$SELFTESTS/lib/tap.sh"
need_model

file=/sys/kernel/debug/pmudbg/cpu1/lbr
iret=0x$(grep -m1 -w native_irq_return_iret /proc/kallsyms | cut -d' ' -f1)
data=$(cat /sys/module/pmudbg/sections/.data)

pmuctl wr 1 0x1c9 1
pmuctl wr 1 0x681 "$iret"
pmuctl wr 1 0x6c1 0x1000
pmuctl wr 1 0x680 "$data"
pmuctl wr 1 0x6c0 "$iret"

run pmudbg lbr -C 1
like "text gives a type and a symbol" "$out" "^  iret +$iret <native_irq_return_iret> -> 0x1000"
like "data is not decoded" "$out" "^  unknown +$data"
like "debugfs agrees" "$(cat $file)" " iret predicted \\(native_irq_return_iret\\+0x0 -> \\?\\)"

echo 2 >/proc/sys/kernel/kptr_restrict
run pmudbg lbr -C 1
like "kptr_restrict leaves the type" "$out" '^  iret +0x0 -> 0x1000'
like "and is named" "$out" 'note: .*kptr_restrict'
unlike "no address or symbol gets out" "$out $(cat $file)" 'ffffffff|native_irq'
done_testing
