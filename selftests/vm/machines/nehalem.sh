# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Core i7-860: version 3, LBR format 3, no full-width writes.
. parts/intel.sh
identity GenuineIntel 6 0x1e 5 0xb 0x80000008

core() {
	leaf 0xa 0x07300403 0x44 0 0x603
	intel_basics
	capabilities 0x1c3
	version_3_globals
	counters 0x186 0xc1 1 {0..3}
	fixed_counters 0x309 1 {0..2}
	pebs 0x3f6
	ring_lbr 16
}
