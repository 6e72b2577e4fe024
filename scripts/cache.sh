# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What all checkouts share: the cache of kernels and sources, and the slots for VMs.

CACHE=${PMUDBG_CACHE:-$HOME/.cache/pmudbg}

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# cached ENTRY COMMAND...: unless $CACHE/ENTRY is ready, runs COMMAND in an empty folder,
# which becomes that entry. Others who want the same entry wait.
cached() {
	local entry=$CACHE/$1
	shift
	mkdir -p "${entry%/*}"
	(
		flock 9
		[ ! -e "$entry/ready" ] || exit 0
		rm -rf "$entry.part"
		mkdir "$entry.part"
		cd "$entry.part" || exit
		("$@") >&2
		touch ready
		rm -rf "$entry"
		mv "$entry.part" "$entry"
	) 9>"$entry.lock"
}

# Two VMs at a time, over all checkouts: more only slow each other down.
take_slot() {
	local slot

	# Only the head of the queue polls, so that nobody waits for ever.
	exec 8>"$CACHE/vm-queue"
	flock 8
	while :; do
		for slot in 0 1; do
			exec 9>"$CACHE/vm-slot.$slot"
			! flock -n 9 || break 2
		done
		sleep 0.05
	done
	exec 8>&-
}

# two_at_a_time FOLDER COMMAND...: starts COMMAND in the background once at most one other job
# runs, and prints its output in one piece.
two_at_a_time() {
	local log

	[ "$(jobs -rp | wc -l)" -lt 2 ] || wait -n
	log=$(mktemp -p "$1")
	{
		"${@:2}" >"$log" 2>&1
		flock "$1" cat "$log"
	} &
}
