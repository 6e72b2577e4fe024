# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sapphire Rapids: version 5, top-down metrics, architectural LBR.
. parts/intel.sh
identity GenuineIntel 6 0x8f 8 0x20 0x80000008

core() {
	leaf 0xa 0x08300805 0 0xf 0x8604
	intel_basics
	capabilities 0xf4ff
	version_4_globals
	classic_counters {0..7}
	fixed_counters 0x309 1 {0..3}
	registers 0x329
	pebs 0x3f2 0x3f6 0x3f7
	arch_lbr 0x4000000b 7
}
