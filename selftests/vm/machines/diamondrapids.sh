# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Diamond Rapids: architectural PEBS, automatic reload, RDPMC_USER_DISABLE, and OMR in place of
# the off-core registers. Linux 6.1 and 6.12 do not know it, and drive it as a generic PMU.
. parts/intel.sh
identity GenuineIntel 19 1 0 0x23 0x80000008

core() {
	version_6 0xff 0xf 7
	leaf 0xa 0x0d300806 0 0xf 0x8604
	capabilities 0xaefff
	counters 0x1901 0x1900 4 {0..7}
	version_6_fixed {0..3}
	registers 0x329 0x3e0-0x3e3 0x3f7
	auto_reload 0xff 0xf
	arch_pebs 0xff 0xf 0x60060378
	arch_lbr 0x4000000b 0xf0007
}
