#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each reported failure, on each vendor, and no warning while all is well.
# test-machines: haswell skylake alderlake k8 zen3 zen4 zhaoxin
# test-quick: skylake alderlake zen4 zhaoxin
# test-programs: jq perf
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/sysrq.sh"
need_module
need_pmu
! on_model || pmuctl live

# verdict NAME IDS [WRAPPER...]
verdict() {
	name=$1 ids=$2
	shift 2
	run "$@" pmudbg doctor --json
	is "$name" "$(problems)" "$ids"
}

# poked NAME IDS MSR VALUE [WRAPPER...]: a verdict with that value on CPU 0.
poked() {
	name=$1 ids=$2 msr=$3 value=$4
	shift 4
	before=$(pmuctl rd 0 "$msr")
	verdict "$name" "$ids" "$@" sh -c "pmuctl wr 0 $msr $value && exec \"\$@\"" sh
	pmuctl wr 0 "$msr" "$before"
}

verdict idle ""
is "exit status when idle" "$status" 0
cp run.out idle.json

# perf is slow to start in the VM, so one machine of each vendor stands for the rest.
case ${MACHINE-real} in
real | skylake | zen4)
	many=$(yes branches,branch-misses | head -n 6 | tr '\n' ,)cycles
	verdict "under perf stat, multiplexed" "" perf stat -o /dev/null -a -e "$many" --
	verdict "under perf stat, for guests" "" perf stat -o /dev/null -a -e cycles:G --
	# shellcheck disable=SC2016
	verdict "under perf record" "" perf record -q -N -B --no-bpf-event --synth=no -o perf.data \
		-a -c 1000003 -- sh -c '[ -z "$MACHINE" ] || pmuctl branches 5; exec "$@"' sh
	verdict "after them" ""
	;;
esac

rest_needs_model "planted faults"
cp idle.json run.out
case $MACHINE in
k8) selector=0xc0010000 ctrl='' status_msr='' ;;
zen3) selector=0xc0010200 ctrl='' status_msr='' ;;
zen4) selector=0xc0010200 ctrl=0xc0000301 status_msr=0xc0000300 ;;
*) selector=0x186 ctrl=0x38f status_msr=0x38e ;;
esac

case $MACHINE in
zen3) like "Zen 3 has BRS" "$(finding no-lbr '.message + .fix')" "BRS.*one event.*PERF_EVENTS_AMD_BRS" ;;
k8 | zhaoxin) is "no LBR is only noted" "$(finding no-lbr .severity)" info ;;
*) is "there is nothing to note but drivers that are not loaded" \
	"$(json '[.findings[] | select(.count == null and (.message | test("^perf lacks [^.]*not loaded.$") | not))]')" "[]" ;;
esac
[ -z "$ctrl" ] || pmuctl wr 0 $ctrl $((0x3 | $(pmuctl rd 0 $ctrl)))

poked "a counter of nobody's" foreign-counter $selector 0x530076
is "exit status and CPU" "$status $(finding foreign-counter .cpus)" "1 [0]"
like "its event and its interrupt" "$(finding foreign-counter .message)" "PMC0 .*event=0x76.*interrupt"
if [ -n "$ctrl" ]; then
	poked "an overflow on a counter that is off" overflow-inactive "$status_msr" 2
	poked "reserved status bits" reserved-bits "$status_msr" 0x100000
	like "blame the microcode" "$(finding reserved-bits .message)" "0x100000.*microcode"
	poked "an event with its global bit clear" "counter-overwritten global-disabled" $ctrl 0 \
		pmuctl event -C 0 -e 5
	like "the bit is named" "$(finding global-disabled .message)" "bit [0-9]+ clear"
fi
poked "an event whose counter was turned off" "counter-disabled counter-overwritten" $selector 0 \
	pmuctl event -C 0 -e 5

case $MACHINE in
haswell)
	pmuctl wr 0 0x38f 0x70000000f
	poked "firmware's fixed counters" foreign-counter 0x38d 0x330
	like "blame it" "$(finding foreign-counter .message)" "FIXED1 .*FIXED2 .*firmware"
	poked "an LBR frozen before v4" lbr-frozen 0x1d9 0x800
	;;
skylake | alderlake | zen4)
	poked "a frozen LBR" lbr-frozen "$status_msr" 0x400000000000000 pmuctl event -C 0 -c 1000003 -b 9
	verdict "a recording LBR" "" pmuctl event -C 0 -c 1000003 -b 9
	;;
esac
if [ "$MACHINE" = skylake ]; then
	poked "TSX takes PMC3" "foreign-counter tsx-force-abort" 0x189 0x10043003c
	poked "but may have an idle one" "" 0x189 0x100000000
	pmuctl fault 1 0x680 on
	verdict "an LBR entry that faults" "msr-fault no-lbr"
	pmuctl fault 1 0x680 off
fi

pmuctl fault 1 $selector on
verdict "a register that faults" msr-fault
like "blames the hypervisor" "$(finding msr-fault '"\(.cpus) \(.message)"')" "^\[1\] .*hypervisor"
pmuctl fault 1 $selector off

pmuctl event -C 0 sh -c 'pmuctl tally 0; pmudbg doctor >/dev/null; pmuctl tally 0' >tally
is "doctor causes no write" "$(cut -d ' ' -f 4 tally | uniq | wc -l)" 1
case $MACHINE-$(uname -r) in
haswell-*) ;; # Linux refuses such a period there.
zhaoxin-6.12.* | zhaoxin-7.3.*)
	pmuctl wr 0 0x30a 0
	pmuctl event -C 0 -c 5 pmuctl rd 0 0x30a >count
	is "this kernel never loads a fixed counter" $(($(cat count))) 0
	verdict "which is seen" counter-overwritten pmuctl event -C 0 -c 5
	like "and put down to its driver" "$(finding counter-overwritten .message)" "Zhaoxin driver"
	;;
*)
	verdict "a small period" "" pmuctl event -C 0 -c 5
	is "is only noted" "$(finding period-too-small .severity)" info
	;;
esac

earlier=$(dmesg | wc -l)
pmuctl event -C 0 -c 1000003 taskset 1 sh -c 'echo p >/proc/sysrq-trigger; pmudbg dump --json -C 0 >saved.json'
dmesg | tail -n +$((earlier + 1)) >log
run pmudbg doctor --json log
is "the kernel's own SysRq-p is healthy too" "$status $(problems)" "0 "
shape='.cpus[-1] | [.pmu.kind == "zhaoxin" or .pmu.kind == "intel", .pmu.general_mask, .pmu.fixed_mask,
	[.counters[] | select(.counting) | .name]]'
run pmudbg decode --json log
is "and decodes to what the module saw" "$(json "$shape")" "$(jq -c "$shape" saved.json)"
done_testing
