#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each register faults in turn: under a loaded module, and while the module loads.
# test-machines: skylake arrowlake-h zen3 zen4
# test-programs: jq
. "$SELFTESTS/lib/stress.sh"

listed() {
	pmudbg dump --json -C 1 | jq -r ".cpus[0].registers[] | select($1).msr"
}

read_all() {
	pmudbg lbr -C 1 && cat "$DEBUGFS"/cpu1/*
}

reload() {
	rmmod pmudbg && insmod "$PMUDBG_KO"
}

shown=$(listed true)
writes=$(pmuctl tally | cut -d' ' -f4)
broken=
misreported=

for msr in $(pmuctl list 1); do
	pmuctl fault 1 "$msr" on
	read_all >/dev/null || broken="$broken $msr"
	if tap_matches "$shown" "^$msr\$"; then
		[ "$(listed '.value == null')" = "$msr" ] || misreported="$misreported $msr"
		{ reload && read_all >/dev/null; } || broken="$broken $msr"
		pmuctl fault 1 "$msr" off
		reload
	fi
	pmuctl fault 1 "$msr" off
done

ok "the dump has registers" [ "$(echo "$shown" | wc -l)" -ge 12 ]
is "no fault stops a reader" "$broken" ""
is "each is reported as a fault, and no other" "$misreported" ""
is "nothing is written" "$(pmuctl tally | cut -d' ' -f4)" "$writes"
done_testing
