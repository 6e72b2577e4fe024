#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The kernel's own YNL client drives the module from the spec alone.
# test-machines: skylake
# test-programs: ynl
. "$SELFTESTS/lib/tap.sh"
need_model
need_program ynl

ask() {
	run ynl --spec "$SELFTESTS/netlink/specs/pmudbg.yaml" --no-schema --output-json "$@"
}

pmuctl wr 1 0x187 0x43003c
pmuctl fault 1 0x3f1 on
run pmuctl event -C 1 -t 4 -e 0xc4 -c 1000003 -p \
	ynl --spec "$SELFTESTS/netlink/specs/pmudbg.yaml" --no-schema --output-json --dump cpu-get
is "a dump succeeds" "$status" 0
like "with both CPUs" "$out" '"cpu": 0, .*"cpu": 1, '
like "the PMU" "$out" '"kind": "intel", "vendor": "GenuineIntel", "family": 6'
like "a register's value" "$out" "\\{\"msr\": $((0x187)), \"value\": $((0x43003c))\\}"
like "a fault" "$out" "\\{\"msr\": $((0x3f1))\\}"
like "and an owner" "$out" '"kind": "process", .*"comm": "pmuctl", "period": 1000003'

pmuctl wr 1 0x680 0x1000
pmuctl wr 1 0x6c0 0x2000
ask --do lbr-get --json '{"cpu": 1, "branch-filter": 8}'
like "one CPU's branch stack" "$out" '"lbr-state": "off", "branch": \[\{"from": 4096, "to": 8192'

ask --do cpu-get --json '{"cpu": 77}'
like "a refusal has its reason" "$out$err" 'that CPU is not online'
done_testing
