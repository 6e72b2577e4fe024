# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The cache of kernels and sources, which all checkouts share.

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
