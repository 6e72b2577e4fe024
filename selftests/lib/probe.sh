# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the tests and the benchmark of probe share.

PMUS=/sys/bus/event_source/devices

# modifiers PMU: its six answers in the last run's JSON.
modifiers() {
	json ".pmus[] | select(.name == \"$1\") | [.exclude_user, .exclude_kernel, .exclude_hv,
		.exclude_idle, .exclude_host, .exclude_guest] | join(\" \")"
}

# six WORD
six() {
	echo "$1 $1 $1 $1 $1 $1"
}

# pmu NAME FILTER: applies a jq filter to one PMU of the last run.
pmu() {
	json ".pmus[] | select(.name == \"$1\") | $2"
}

# fits NAME: no line of the last run is wider than 80 columns.
fits() {
	is "$1 fits 80 columns" "$(awk 'length > 80; END { if (!NR) print "no output" }' run.out)" ""
}

# make_boxes DIR FAMILY FIRST LAST TYPE: uncore boxes whose events go to the real PMU of that type.
make_boxes() {
	boxes=$(seq "$3" "$4" | sed "s|^|$1/$2_|")
	for box in $boxes; do echo "$box/format" "$box/events"; done | xargs mkdir -p
	for box in $boxes; do
		echo "$5" >"$box/type"
		echo 0 >"$box/cpumask"
		echo config:0-7 >"$box/format/event"
		echo event=0x00 >"$box/events/clockticks"
		echo 1e-3 >"$box/events/clockticks.scale"
	done
}

# with_pmus DIR COMMAND...: runs it in a mount namespace where DIR lists the PMUs.
with_pmus() {
	# shellcheck disable=SC2016
	unshare -m sh -c 'mount --bind "$1" "$0" && shift && exec "$@"' "$PMUS" "$@"
}
