#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A security module that denies perf_event_open stops sessions too, where the kernel lets us ask.
# test-kernels: 6.12 7.3
. "$SELFTESTS/lib/tap.sh"
need_module
need_vm
grep -qw bpf /sys/kernel/security/lsm || skip_all "needs the BPF security module"

cat >denied <<'END'
pmuctl event -t 1 true
for options in '-e cpu-clock' '-e cpu-clock:u -a'; do
	pmudbg record $options -F 100 -- touch ran
	echo "status $?"
done
END
run deny-perf sh denied
like "the system call is denied" "$err" "perf_event_open: Permission denied"
is "so are a session that sees the kernel, and a CPU-wide one" "$(echo "$out" | xargs)" "status 2 status 2"
is "each with the cause" "$(grep -c 'security module' run.err)" 2
ok "and the command does not run" test ! -e ran
done_testing
