# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Panther Lake: architectural PEBS on both core types, and automatic reload on the small one.
# Linux 6.1 and 6.12 do not know it, and drive the counters of leaf 0xA as one PMU.
. parts/intel.sh
identity GenuineIntel 6 0xcc 2 0x23 0x80000008
core_types=(cougar_cove darkmont)

cougar_cove() {
	version_6 0x3ff 0xf 3
	hybrid 0x40000004
	capabilities 0xaefff
	counters 0x1901 0x1900 4 {0..9}
	version_6_fixed {0..3}
	offcore
	registers 0x329 0x3f7
	arch_pebs 0x3ff 0xf 0x60060378
	arch_lbr 0x4000000b 0xf0007
}

darkmont() {
	version_6 0xff 0x77 3
	hybrid 0x20000004
	capabilities 0x26fff
	counters 0x1901 0x1900 4 {0..7}
	version_6_fixed 0 1 2 4 5 6
	offcore
	registers 0x1328 0x1329
	auto_reload 0xfc 0x3
	arch_pebs 0xff 0x77 0x60060338
	arch_lbr 0xc000000b 0xf0007
}
