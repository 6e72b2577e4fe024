# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# KX-6000 (LuJiaZui): Intel's version 2 registers, and neither LBR nor PEBS.
identity CentaurHauls 7 0x3b 1 0xd 0x80000008

core() {
	leaf 0xa 0x07300402 0 0 0x603
	registers 0x1d9
	globals 0x38f 0x38e 0x390
	counters 0x186 0xc1 1 {0..3}
	fixed_counters 0x309 1 {0..2}
}
