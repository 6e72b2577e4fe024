#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# test-machines: skylake zen4
# test-programs: perf jq
# classify reads what perf really records and prints, and agrees with the kernel's types.
. "$SELFTESTS/lib/tap.sh"
need_model

program=$(command -v pmuctl)
perf record -q -N -B -e cycles -c 100003 -j any,u,save_type -o perf.data -- pmuctl branches 1

for fields in brstack comm,pid,tid,time,period,event,ip,sym,dso,brstack,brstacksym; do
	perf script -i perf.data -F "$fields" --show-mmap-events --show-task-events >script.txt
	run pmudbg classify --json --elf "$program" script.txt
	is "-F $fields: no complaint" "$status$err" 0
	is "-F $fields: the six branches" \
		"$(json '"\(.from_symbol) \(.type) \(.hw_type)"' | sort -u | xargs)" \
		"$(for type in call cond ind_call ind_jmp jmp ret; do
			echo "site_$type $type $type"
		done | xargs)"
done
done_testing
