#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each hunt of the manual, from its symptom to its cure.
# test-machines: skylake none
# test-programs: perf
# test-kernels: 6.12
# test-vm: --faults
# test-boot: own
# shellcheck disable=SC2016
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/manual.sh"
need_vm

if ! on_model; then
	example hunts.md "perf stat -e cycles true"
	example hunts.md "pmudbg doctor" 2
	done_testing
fi
need_pmu

start_perf() {
	rm -f open finished
	perf stat -C 1 -e "$1" sh -c 'touch open; until [ -e finished ]; do sleep 0.2; done' 2>/dev/null &
	perf=$!
	wait_for test -e open
}

stop_perf() {
	touch finished
	wait "$perf"
}

sysctl -q kernel.nmi_watchdog=1
export group='{cycles,branches,branch-misses,cache-misses,cache-references}'
example hunts.md 'perf stat -C 1 -e "$group" sleep 1'
start_perf "$group"
example hunts.md "pmudbg events -C 1"
stop_perf
example hunts.md 'pmudbg probe -C 1 -e "$group"'
sysctl -q kernel.nmi_watchdog=0
run perf stat -C 1 -e "$group" sleep 0.1
unlike "without the watchdog the group counts" "$status $err" "^[^0 ] |not counted"

start_perf branch-misses
cp "$FIXTURES/wrmsr" tuner
./tuner 1 0x186 0x4300c0 >/dev/null
example hunts.md "pmudbg doctor"
stop_perf
while [ ! -e traced ]; do ./tuner 1 0x186 0x4300c0 >/dev/null && sleep 0.5; done &
example hunts.md "pmudbg trace -C 1 -r 0x186 -- perf stat -C 1 -e branch-misses sleep 2"
touch traced
wait
pmuctl wr 1 0x186 0

# With its acknowledge register broken, the handler's loop never ends.
cat >workload <<-'END'
	#!/bin/sh
	exec pmuctl event -C 1 -c 200000000 sh -c 'pmuctl fault 1 0x390 on
		until dmesg | grep -q clearing; do taskset 2 pmuctl spin 100; done
		pmuctl fault 1 0x390 off'
END
chmod +x workload
example hunts.md "pmudbg catch --on stuck-pmi --count 1 -- ./workload"
example hunts.md "dmesg | pmudbg doctor -"
pmuctl restore
need_lbr

mkdir /sys/fs/cgroup/web
taskset 1 interpreter &
echo $! >/sys/fs/cgroup/web/cgroup.procs
taskset 2 pmuctl spin 60000 &
example hunts.md "pmudbg record -a -c 1000003 -j ind_jmp,u --filter 'cgroup == /web' -- sleep 1"
unlike "a program outside the cgroup is left out" "$out" site_ind_jmp
done_testing
