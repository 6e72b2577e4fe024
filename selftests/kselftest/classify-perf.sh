#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# test-machines: skylake
# test-programs: perf jq
# classify reads what perf really records and prints, and agrees with the kernel's types.
. "$SELFTESTS/lib/tap.sh"
need_root
need_lbr

program=$(command -v pmuctl)
perf record -q -N -B --no-bpf-event -e cycles:u -c 1000003 -j any,u,save_type -- pmuctl spin 200
perf script -F comm,pid,time,period,event,brstack --show-mmap-events --show-task-events >script.txt

run pmudbg classify --json --elf "$program" script.txt
is "it succeeds" "$status" 0
# site_ind_call also holds the ret that follows its call.
is "the six branches" "$(json 'select(.from_offset == "0x0" and (.from_symbol // "" | test("^site_[^e]"))) |
	"\(.from_symbol) \(.type) \(.hw_type)"' | sort -u)" \
	"$(for type in call cond ind_call ind_jmp jmp ret; do echo "site_$type $type $type"; done)"
done_testing
