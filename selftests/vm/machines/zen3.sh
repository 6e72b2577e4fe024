# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# EPYC Milan: the core extension, IBS and branch sampling, and no global registers.
. parts/amd.sh
identity AuthenticAMD 0x19 0x01 1 0x10 0x80000023

core() {
	amd_basics
	core_counters
	ibs 0x3ff
	leaf_bits 0x80000008 0 0x80000000 0 0	# BRS
	registers 0xc000010f
	lbr brs 16 2 0xc0010300 0xc0010301
}
