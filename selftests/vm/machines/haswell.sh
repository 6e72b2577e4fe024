# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Haswell-EX: version 3, TSX, LBR format 4.
. parts/intel.sh
identity GenuineIntel 6 0x3f 4 0xf 0x80000008

core() {
	leaf 0xa 0x07300403 0 0 0x603
	intel_basics
	tsx
	capabilities 0x32c4
	version_3_globals
	classic_counters {0..3}
	fixed_counters 0x309 1 {0..2}
	pebs 0x3f6
	ring_lbr 16
}
