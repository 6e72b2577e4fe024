#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What perf hands a kernel counter is not always the truth about the sample.
# test-machines: skylake sapphirerapids
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
need_module
need_model

export MODEL_FAR=6

record() {
	run pmudbg record --json -c 100003 "$@"
}

record -b -- pmuctl branches 1
is "the LBR's empty slots are no records" "$(json 'select(.ip) | .branches | length')" 6
unlike "and a session with branches has no warning" "$err" warning
record -b -- pmuctl skid
like "one with none says so" "$err" "no branch record with any of 1 samples"
like "a PMI in the kernel has its address" "$(json '.ip // empty')" '^0xffffffff'
record -e cycles:u -- pmuctl skid
is "but not for an event of user space" "$(json 'select(.ip) | [.ip, .skid]')" '["0x0",true]'

# Only with an architectural LBR does perf guess at types, and drop what it cannot decode.
if [ "$MACHINE" = skylake ]; then
	echo 2 >/proc/sys/kernel/kptr_restrict
	record -b -- pmuctl sample 0xffffffff81000000 0xffffffff81000010 $MODEL_FAR
	is "kptr_restrict hides a branch's addresses" "$(json '.branches[]? | [.from, .to]')" '["0x0","0x0"]'
	record --filter 'ip < 0xffffffffffffffff' -- pmuctl skid
	is "and a filter cannot tell what it hides" "$(json '[.kept, .filtered]')" "[0,1]"
	echo 0 >/proc/sys/kernel/kptr_restrict
	done_testing
fi

# Reading kallsyms takes seconds in the VM, so the tool gets these lines alone.
grep -m 4 -wE 'srso_return_thunk|schedule|__x86_return_thunk|asm_exc_page_fault' /proc/kallsyms >symbols

address_of() {
	echo "0x$(grep -m1 -w "$1" symbols | cut -d ' ' -f 1)"
}

# interrupt_before INSTRUCTION FROM TO
interrupt_before() {
	if ! grep -qw "$2" symbols; then
		skip "an interrupt before a $1 is no $1" "this kernel has no $2"
		return
	fi
	record -b -- pmuctl sample "$(address_of "$2")" "$(address_of "$3")" $MODEL_FAR
	is "an interrupt before a $1 is no $1" \
		"$(json '.branches[]? | [.type, .hw_type, .to_symbol]' | xargs)" "[irq,null,$3]"
}

mount --bind symbols /proc/kallsyms
interrupt_before call srso_return_thunk schedule
interrupt_before ret __x86_return_thunk asm_exc_page_fault
umount /proc/kallsyms
done_testing
