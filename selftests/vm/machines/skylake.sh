# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Skylake client: version 4, TSX with the force-abort microcode, LBR format 5.
. parts/intel.sh
identity GenuineIntel 6 0x5e 3 0x16 0x80000008

core() {
	leaf 0xa 0x07300404 0 0 0x603
	intel_basics
	tsx
	leaf_bits 7.0 0 0 0 0x2000		# TSX_FORCE_ABORT
	registers 0x10f
	capabilities 0x33c5
	version_4_globals
	classic_counters {0..3}
	fixed_counters 0x309 1 {0..2}
	pebs 0x3f6 0x3f7
	ring_lbr 32 0xdc0
}
