# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What several AMD machines have.

amd_basics() {
	registers 0x1d9 0x1db-0x1de		# DEBUGCTL, last branch and exception
}

core_counters() {
	leaf_bits 0x80000001 0 0 0x800000 0
	counters 0xc0010200 0xc0010201 2 {0..5}
	aliases 0xc0010000 1 0xc0010200 2 {0..3}
	aliases 0xc0010004 1 0xc0010201 2 {0..3}
}

# ibs LEAF-0x8000001B-EAX
ibs() {
	leaf_bits 0x80000001 0 0 0x400 0
	leaf 0x8000001b "$1" 0 0 0
	registers 0xc0011030-0xc001103c
	value 0xc001103a 0x100			# firmware chose the interrupt's LVT entry
}
