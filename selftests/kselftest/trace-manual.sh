#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The examples in the pages on trace, catch and the module's interfaces.
# test-machines: skylake
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/manual.sh"
need_model

# suspect COMMAND: makes ./suspect run it on CPU 0.
suspect() {
	printf '#!/bin/sh\nexec taskset -c 0 %s >/dev/null\n' "$1" >suspect
	chmod +x suspect
}

pmuctl wr 1 0x38f 0x70000000f
suspect "wrmsr 1 0x38f 0x70000000c"
example commands/trace.md "pmudbg trace -r PERF_GLOBAL_CTRL -- ./suspect"
pmuctl wr 1 0x38f 0x70000000f
example commands/trace.md "pmudbg trace --json -r PERF_GLOBAL_CTRL -- ./suspect"
suspect "pmuctl wr 1 0x38d 0x30"
example commands/trace.md "pmudbg trace -r FIXED_CTR_CTRL -- ./suspect"
pmuctl restore

pmuctl event -C 1 -e 5 -c 1000003 sh -c 'touch held; exec sleep 300' &
wait_for test -e held
suspect "wrmsr 1 0x186 0x4300c0"
example commands/catch.md "pmudbg catch --on foreign-write -o incident.json -- ./suspect"
is "the status says that it caught one" "$status" 1

suspect "wrmsr 1 0x186 0x43003c"
example commands/catch.md "echo all > /sys/module/pmudbg/parameters/catch"
./suspect
example commands/catch.md "dmesg | grep pmudbg:"
example commands/catch.md "pmudbg catch --timeout 0 --json > incidents.json"

pmudbg record -C 0-1 -e cpu-clock -F 250 --filter 'cgroup under /, cpu<2||pid==1' >/dev/null 2>&1 &
wait_for grep -q 'seen [1-9]' /sys/kernel/debug/pmudbg/sessions
example record-protocol.md "cat /sys/kernel/debug/pmudbg/sessions"
kill $!

pmuctl wr 1 0x186 0x5300c5
example interfaces.md "cat /sys/kernel/debug/pmudbg/cpu1/registers"
example interfaces.md "cat /sys/kernel/debug/pmudbg/events"

pmuctl wr 1 0x680 "0x$(grep -m1 -w native_irq_return_iret /proc/kallsyms | cut -d' ' -f1)"
pmuctl wr 1 0x6c0 0x401000
example interfaces.md "cat /sys/kernel/debug/pmudbg/cpu1/lbr"
done_testing
