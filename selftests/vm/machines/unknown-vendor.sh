# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# No real part: a vendor that no driver knows, with an architectural PMU of version 2.
# Only the kernel is told, since glibc would refuse to start.
identity GenuineIntel 6 1 0 0xd 0x80000008

core() {
	leaf 0 0xd 0x65686e55 0x636e4966 0x4f647261	# UnheardOfInc
	leaf 0xa 0x07300402 0 0 0x603
	registers 0x1d9
	globals 0x38f 0x38e 0x390
	counters 0x186 0xc1 1 {0..3}
	fixed_counters 0x309 1 {0..2}
}
