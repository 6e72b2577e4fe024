#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -j names the real cause when there are no branches to be had.
# test-machines: none skylake-guest zen3
. "$SELFTESTS/lib/tap.sh"
need_module
! has_lbr || skip_all "needs a machine without an LBR"

case ${MACHINE-} in
none)
	cause="no LBR, because .* no PMU"
	run pmudbg record -F 1 -- true
	like "the default is cpu-clock" "$status $out" "^0 cpu-clock: "
	like "and that is said" "$err" "no PMU.*cpu-clock"
	run pmudbg record -e cycles -c 100003 -- true
	like "cycles is not replaced" "$status $err" "^2 .*there is no PMU"
	;;
skylake-guest) cause="hypervisor hides" ;;
zen3) cause="BRS, not LBR" ;;
*) cause=LBR ;;
esac

run pmudbg record -c 100003 -j any,u -- touch ran
like "-j says why not" "$status $err" "^2 .*$cause"
ok "the command did not run" test ! -e ran
done_testing
