#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What events, probe -e and dump say on any host: mistakes, and a dump from under a mediated vPMU.
. "$SELFTESTS/lib/tap.sh"

while IFS='|' read -r arguments message; do
	# shellcheck disable=SC2086
	run pmudbg $arguments
	like "$arguments" "$status $out$err" "^2 pmudbg: .*$message"
done <<'END'
events -p 1,2|'1,2' is not a process id
events -p 2147483647|there is no process
events --limit 262145|from 1 to 262144
events -I 10|needs --watch
events -C 8191|CPU 8191
dump --map --json|choose one
dump --map --all|leave out --all
probe --per-task|need the events of -e
probe -e cs software|leave out 'software'
probe -e cs,|empty entry
probe -e {cs,faults|lacks its closing brace
probe -e cs}|was not opened
probe -e {cs,{faults}}|inside a group
probe -e {cs}u|a colon and modifiers
probe -e {cs,cylces}|'cylces'.*cycles
END
run pmudbg probe -e ""
like "an empty list" "$status $err" "^2 .*is empty"
run pmudbg probe -e "$(yes cs | head -n 1025 | paste -sd,)"
like "a list has a limit" "$status $err" "^2 .*at most 1024 events"

groups() {
	pmudbg probe --json --per-task -e "$1" | jq -c '[.fit.groups[].events]'
}
expected='[["cs"],["faults","software/config=0,period=9/"]]'
is "commas part events, but not terms" "$(groups 'cs,{faults,software/config=0,period=9/}:u')" "$expected"
is "a list may be pasted over several lines" \
	"$(groups "$(printf ' cs,\r\n\t{ faults ,\r\n software/config=0,period=9/ }:u\r')")" "$expected"

jq '.system = { kvm_enable_mediated_pmu: true }' "$SELFTESTS/data/dump-v1.json" >mediated.json
run pmudbg decode mediated.json
like "a dump says whose registers it shows" "$(tr '\n' ' ' <run.out)" "the host's and not the guest's"
run pmudbg doctor --json mediated.json
like "and doctor explains both errnos" \
	"$(json '.findings[] | select(.id == "mediated-vpmu") | .severity + .message')" "^info.*EOPNOTSUPP.*EBUSY"
run pmudbg decode "$SELFTESTS/data/dump-v1.json"
unlike "another dump does not" "$out" mediated
done_testing
