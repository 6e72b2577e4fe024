#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A machine without a branch stack says why it has none.
# test-machines: skylake-guest k8
. "$SELFTESTS/lib/tap.sh"
need_module
! has_lbr || skip_all "needs a machine without an LBR"

case ${MACHINE-} in
k8) state=absent ;;
skylake-guest) state=hidden ;;
*) state='(absent|hidden)' ;;
esac
! pmudbg dump --json -C 0 | grep -q amd-brs || skip_all "this CPU has BRS"

run pmudbg lbr
is "it is no error" "$status" 0
like "the CPUs are folded, with their state" "$out" "^CPUs? [-,0-9]+: LBR, $state"
run pmudbg lbr --json -C 0
like "JSON has the state" "$out" "\"state\": \"$state\""
like "so has debugfs" "$(cat /sys/kernel/debug/pmudbg/cpu0/lbr)" "^state:  $state"
run pmudbg lbr --explain -j ind_jmp
like "--explain names the cause" "$out" "refused .*no LBR"
done_testing
