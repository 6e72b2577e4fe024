# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What all checkouts share: the cache of kernels and sources, and the slots for VMs.

CACHE=${PMUDBG_CACHE:-$HOME/.cache/pmudbg}

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# cached ENTRY COMMAND...: unless $CACHE/ENTRY exists, runs COMMAND in an empty folder,
# which becomes that entry. Others who want the same entry wait.
cached() {
	local entry=$CACHE/$1
	shift
	mkdir -p "${entry%/*}"
	(
		flock 9
		[ ! -d "$entry" ] || exit 0
		rm -rf "$entry.part"
		mkdir "$entry.part"
		cd "$entry.part" || exit
		"$@" >&2
		mv "$entry.part" "$entry"
	) 9>"$entry.lock"
}

# newest_package REGEX: the matching package name with the highest version in it.
newest_package() {
	apt-cache search --names-only "$1" | cut -d' ' -f1 | sort -V | tail -n 1 | grep . ||
		die "apt knows no package like $1. Run 'sudo apt-get update' and try again."
}

# package_files PACKAGE: writes the package's files to stdout as a tar archive.
package_files() (
	mkdir -p "$CACHE/debs"
	cd "$CACHE/debs" || exit
	flock . apt-get -qq -o APT::Sandbox::User=root download "$1" >&2 ||
		die "cannot download $1. Run 'sudo apt-get update' and try again."
	dpkg-deb --fsys-tarfile "$(printf '%s\n' "$1"_*.deb | sort -V | tail -n 1)"
)

# unpack_source TAR-ARGUMENT...: unpacks Debian's kernel source into the current folder.
unpack_source() {
	package_files linux-source-6.12 | tar -xO ./usr/src/linux-source-6.12.tar.xz |
		xz -d -T0 | tar -x --strip-components=1 "$@"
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
