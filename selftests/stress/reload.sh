#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# 200 load and unload cycles, with users racing against them.
# test-machines: skylake
# test-module: unloaded
. "$SELFTESTS/lib/stress.sh"

# A file or session that is open pins the module for a moment.
unload() {
	rmmod pmudbg 2>/dev/null
}

use_module() {
	cat "$DEBUGFS/registers" "$DEBUGFS/cpu1/lbr"
	pmudbg dump
	pmudbg record -a -e cycles -- true
}

keep user use_module
cycles=0
while [ $cycles -lt 200 ] && insmod "$PMUDBG_KO"; do
	nap 5
	wait_for unload || break
	cycles=$((cycles + 1))
done
stop

is "every cycle completes" $cycles 200
ok "debugfs is cleaned up" [ ! -e "$DEBUGFS" ]
is "no hotplug state is left" "$(grep pmudbg /sys/devices/system/cpu/hotplug/states)" ""
done_testing
