# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Puts the VM back as it booted, between tests. Never for a real machine.

SYSCTLS="perf_event_paranoid perf_cpu_time_max_percent perf_event_max_sample_rate
	 perf_event_mlock_kb kptr_restrict dmesg_restrict nmi_watchdog modprobe"

# Each line is NAME:VALUE. One program reads them all, since each start is slow in the emulator.
list_sysctls() (
	# shellcheck disable=SC2086
	cd /proc/sys/kernel && exec grep -s '' $SYSCTLS
)

remember_state() {
	first_processes=" $(echo /proc/[0-9]*) "
	first_mounts=$(wc -l </proc/mounts)
	first_sysctls=$(list_sysctls)
	[ "$MACHINE" = none ] || pmuctl save
}

end_stray_processes() {
	for process in /proc/[0-9]*; do
		case $first_processes in *" $process "*) continue ;; esac
		# Kernel threads and zombies have no program.
		while [ -e "$process/exe" ]; do
			kill -9 "${process#/proc/}" 2>/dev/null
			sleep 0.05
		done
	done
}

restore_state() {
	end_stray_processes
	[ "$MACHINE" = none ] || pmuctl restore
	for online in /sys/devices/system/cpu/cpu[0-9]*/online; do
		[ ! -e "$online" ] || echo 1 >"$online"
	done
	[ "$(list_sysctls)" = "$first_sysctls" ] || echo "$first_sysctls" | while IFS=: read -r name value; do
		[ "$(cat "/proc/sys/kernel/$name")" = "$value" ] || echo "$value" >"/proc/sys/kernel/$name"
	done
	tail -n +$((first_mounts + 1)) /proc/mounts | tac | while read -r _ place _; do
		umount -l "$place"
	done
	find /sys/fs/cgroup -mindepth 1 -depth -type d -exec rmdir {} +
	for module in intel_uncore intel_cstate rapl; do
		[ ! -e /sys/module/$module/refcnt ] || rmmod $module
	done
	[ ! -d /sys/module/pmudbg ] || rmmod pmudbg
}
