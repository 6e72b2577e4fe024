#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What perf hands a kernel counter is not always the truth about the sample.
# test-machines: skylake sapphirerapids
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
need_module
need_model

# Each reading of kallsyms takes seconds in the VM, so one session has it all.
grep -wE 'srso_return_thunk|schedule|__x86_return_thunk|asm_exc_page_fault' /proc/kallsyms >symbols
cat >workload <<'END'
at() { echo "0x$(grep -m1 -w "$1" symbols | cut -d ' ' -f 1)"; }
MODEL_FAR=6
pmuctl sample "$(at srso_return_thunk)" "$(at schedule)" $MODEL_FAR
pmuctl sample "$(at __x86_return_thunk)" "$(at asm_exc_page_fault)" $MODEL_FAR
pmuctl branches 1
pmuctl skid
END
run pmudbg record --json -c 100003 -j any -- sh workload

# sample N FILTER
sample() {
	jq -rcs "map(select(.ip))[$1] | $2" run.out
}

types='.branches | map([.type, .hw_type])'
is "an interrupt before a call is no call" "$(sample 0 "$types")" '[["irq",null]]'
is "nor is one before a ret a return" "$(sample 1 "$types")" '[["irq",null]]'
is "the LBR's empty slots are no records" "$(sample 2 '.branches | length')" 6
like "a PMI in the kernel has its address" "$(sample 3 .ip)" '^0xffffffff'
run pmudbg record --json -e cycles:u -c 100003 -- pmuctl skid
is "but not for an event of user space" "$(json '.ip // empty')" 0x0
done_testing
