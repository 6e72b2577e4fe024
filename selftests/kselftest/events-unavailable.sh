#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A guest whose CPUID marks every architectural event as unavailable, as under VMware.
# test-machines: skylake-guest
# test-registers: cpuid:0xa=0,0x7f,0,0
# test-programs: jq
# test-kernels: 6.1 7.3
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/sysrq.sh"
need_model

run pmuctl event -C 0 -e 0 true
like "Linux's driver refuses cycles" "$err" "No such file"

run pmudbg doctor --json
is "doctor has an error" "$status $(finding events-unavailable .severity)" "1 error"
like "with the mask, and the hypervisor's setting" "$(finding events-unavailable '"\(.evidence) \(.fix)"')" \
	"mask 0x7f.*vpmc.enable"
run pmudbg probe --json -e cycles
is "probe -e names the hardware" "$(json '.fit | [.verdict, .refused_by, .errno]')" '["refused","hardware","ENOENT"]'
run pmudbg dump
like "dump says it" "$out" "events-unavailable: .*mask 0x7f"

pmudbg dump --json >saved
rmmod pmudbg
dmesg -c >/dev/null
run pmudbg doctor --json saved
is "a saved dump shows it" "$(finding events-unavailable .severity)" error
run pmudbg doctor --json
is "and so does sysfs, with neither module nor log" "$(finding events-unavailable .severity)" error
done_testing
