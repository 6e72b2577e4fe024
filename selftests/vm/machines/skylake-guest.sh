# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Skylake as a hypervisor shows it: version 2, and neither LBR nor PEBS.
. parts/intel.sh
identity GenuineIntel 6 0x5e 3 0x16 0x80000008
hypervisor=on

core() {
	leaf 0xa 0x07300402 0 0 0x8603
	registers 0x1a0 0x1d9
	value 0x1a0 0x1889			# no BTS, no PEBS
	capabilities 0x2000
	version_3_globals
	classic_counters {0..3}
	fixed_counters 0x309 1 {0..2}
}
