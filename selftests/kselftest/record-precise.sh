#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Samples from each format of PEBS and from IBS, and the filter's memory terms, end to end.
# test-machines: nehalem haswell skylake sapphirerapids arrowlake-h diamondrapids zen4 zen6
# test-quick: skylake zen4 diamondrapids
# test-older-kernels: skylake
# test-vm: --exact
. "$SELFTESTS/lib/record.sh"
need_module
need_model
hide_kallsyms

# The program loads from one address and stores to the next, a million times.
LOAD='0x401005 0x402000' STORE='0x40100b 0x402008'

# sampled OPTION...: the distinct instructions and data addresses.
sampled() {
	run pmudbg record --json "$@" -- taskset -c 0 known-loop
	grep '"comm":"known-loop".*"ip":"0x4010.."' run.out |
		sed -E 's/.*"ip":"([^"]*)"(.*"addr":"([^"]*)")?.*/\1 \3/' | sort -u | xargs
}

case $MACHINE in
zen*)
	set -- -C 0 -e ibs_op/cnt_ctl=1/ -c 100016
	is "IBS tells a load" "$(sampled "$@" --filter 'mem_op == load, mem_lvl == l1, addr > 0')" "$LOAD"
	is "from a store" "$(sampled "$@" --filter 'mem_op == store, addr > 0')" "$STORE"
	# A round takes seven cycles, and this period is no multiple of that.
	like "a precise event goes to IBS" "$(sampled -C 0 -e cycles:pp -c 100048)" 0x40100b
	like "a fetch is sampled" "$(sampled -C 0 -e ibs_fetch// -c 100016)" 0x401015
	done_testing
	;;
nehalem)
	# Its records name the next instruction, and Linux finds the right one with the LBR.
	set -- -e cpu/mem-loads,ldlat=30/upp -c 100003
	is "Linux steps back to the load" "$(sampled "$@" --filter 'addr == 0x402000')" "$LOAD"
	done_testing
	;;
esac

pmu=$(core_pmus | grep -xE 'cpu|cpu_core')
case $MACHINE-$(uname -r) in
diamondrapids-6.*) skip_all "Linux 6.1 and 6.12 have no PEBS for this CPU" ;;
esac
is "a store is sampled with its address" \
	"$(sampled -e "$pmu/mem-stores/upp" -c 100003 --filter 'mem_op == store, addr > 0')" "$STORE"
[ ! -e "$PMUS/$pmu/events/mem-loads-aux" ] || done_testing

set -- -e "$pmu/mem-loads,ldlat=30/upp" -c 100003
is "and a load with its latency" \
	"$(sampled "$@" --filter 'mem_lvl != ram, mem_op == load, weight > 30, addr > 0')" "$LOAD"
like "none came from memory" "$(tail -n 1 run.out)" \
	'"seen":(9|[0-9]{2,}),.*"mem_lvl != ram","dropped":0'
done_testing
