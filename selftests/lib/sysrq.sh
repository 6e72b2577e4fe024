# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Prints dumps as the kernel's perf_event_print_debug() does, and reads doctor's verdicts.

# sysrq_line CPU LABEL HEX
sysrq_line() {
	printf 'CPU#%d: %-11s %s\n' "$1" "$2:" "$(printf '%16s' "$3" | tr ' ' 0)"
}

# sysrq_globals CPU CTRL STATUS FIXED
sysrq_globals() {
	sysrq_line "$1" ctrl "$2"
	sysrq_line "$1" status "$3"
	sysrq_line "$1" overflow 0
	sysrq_line "$1" fixed "$4"
}

# sysrq_general CPU ACTIVE SELECTOR/COUNT...
sysrq_general() {
	sysrq_cpu=$1
	sysrq_index=0
	sysrq_line "$1" active "$2"
	shift 2
	for sysrq_pair; do
		sysrq_line "$sysrq_cpu" "  gen-PMC$sysrq_index ctrl" "${sysrq_pair%/*}"
		sysrq_line "$sysrq_cpu" "  gen-PMC$sysrq_index count" "${sysrq_pair#*/}"
		sysrq_line "$sysrq_cpu" "  gen-PMC$sysrq_index left" 0
		sysrq_index=$((sysrq_index + 1))
	done
}

# sysrq_intel CPU CTRL STATUS FIXED ACTIVE PMC0 PMC3 FIXED0_COUNT: four general and three fixed.
sysrq_intel() {
	sysrq_globals "$1" "$2" "$3" "$4"
	sysrq_line "$1" pebs "${PEBS-0}"
	sysrq_line "$1" debugctl "${DEBUGCTL-0}"
	sysrq_general "$1" "$5" "${6-0/0}" 0/0 0/0 "${7-0/0}"
	sysrq_line "$1" "fixed-PMC0 count" "${8-0}"
	sysrq_line "$1" "fixed-PMC1 count" 0
	sysrq_line "$1" "fixed-PMC2 count" 0
}

# The ids of the last run's warnings and errors.
problems() {
	json '[.findings[] | select(.severity != "info") | .id] | unique | join(" ")'
}

# finding ID FILTER: a jq filter over the last run's findings with that id.
finding() {
	json ".findings[] | select(.id == \"$1\") | $2"
}
