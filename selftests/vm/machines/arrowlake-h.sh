# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Arrow Lake-H: version 6, three core types, and a hole in Skymont's fixed counters.
# Linux 6.1 and 6.12 do not know it, and drive the counters of leaf 0xA as one PMU.
. parts/intel.sh
identity GenuineIntel 6 0xc5 2 0x23 0x80000008
core_types=(lion_cove skymont crestmont)

lion_cove() {
	version_6 0x3ff 0xf 3
	hybrid 0x40000003
	capabilities 0xf5ff
	counters 0x1901 0x1900 4 {0..9}
	version_6_fixed {0..3}
	registers 0x329
	offcore
	pebs 0x3f2 0x3f6 0x3f7
	arch_lbr 0x4000000b 0xf0007
}

skymont() {
	version_6 0xff 0x77 3
	hybrid 0x20000003
	capabilities 0x75ff
	counters 0x1901 0x1900 4 {0..7}
	version_6_fixed 0 1 2 4 5 6
	auto_reload 0xfc 0x3
	registers 0x1328 0x1329
	offcore
	pebs 0x3f2 0x3f6
	arch_lbr 0xc000000b 0xf0007
}

crestmont() {
	version_6 0xff 0x7 3
	hybrid 0x20000002
	capabilities 0x75ff
	counters 0x1901 0x1900 4 {0..7}
	version_6_fixed {0..2}
	registers 0x1328 0x1329
	offcore
	pebs 0x3f2 0x3f6
	arch_lbr 0xc000000b 0xf0007
}
