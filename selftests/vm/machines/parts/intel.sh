# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What several Intel machines have.

# capabilities PERF_CAPABILITIES
capabilities() {
	leaf_bits 1 0 0 0x8000 0		# PDCM
	register read_only 0x345
	value 0x345 "$1"
}

debug_registers() {
	registers 0x1a0 0x1d9 0x1dd 0x1de	# MISC_ENABLE, DEBUGCTL, last exception
	value 0x1a0 0x89
}

offcore() {
	registers 0x1a6 0x1a7
}

intel_basics() {
	debug_registers
	offcore
}

version_3_globals() {
	globals 0x38f 0x38e 0x390
}

version_4_globals() {
	globals 0x38f 0x38e 0x390 0x391
	register read_only 0x392		# INUSE
}

# classic_counters INDEX...
classic_counters() {
	counters 0x186 0xc1 1 "$@"
	aliases 0x4c1 1 0xc1 1 "$@"
}

# pebs MSR...: the registers beyond the enable and the buffer's address.
pebs() {
	leaf_bits 1 0 0 0x4 0x200000		# DTES64, DS
	registers 0x3f1 0x600 "$@"
}

tsx() {
	leaf_bits 7.0 0 0x810 0 0		# HLE, RTM
}

# ring_lbr DEPTH [FIRST-INFO]
ring_lbr() {
	registers 0x1c8 0x1c9
	lbr ring "$1" 1 0x680 0x6c0 "${@:2}"
}

# arch_lbr LEAF-0x1C-EAX LEAF-0x1C-ECX
arch_lbr() {
	leaf_bits 7.0 0 0 0 0x80000
	leaf 0x1c "$1" 7 "$2" 0
	registers 0x14ce 0x14cf
	value 0x14cf 32
	lbr arch 32 1 0x1500 0x1600 0x1200
}

# hybrid LEAF-0x1A-EAX
hybrid() {
	leaf_bits 7.0 0 0 0 0x8000
	leaf 0x1a "$1" 0 0 0
}

# version_6 GENERAL-MASK FIXED-MASK SELECTOR-FEATURES
version_6() {
	leaf 0xa 0x0d300806 0x280 0x7 0x8603
	leaf_bits 7.0 1 0 0 0
	leaf_bits 7.1 0x100 0 0 0		# leaf 0x23 exists
	leaf 0x23 0 0 0 0
	leaf 0x23.0 0xb "$3" 0 0
	leaf 0x23.1 "$1" "$2" 0 0
	leaf 0x23.3 0x7f 0 0 0
	debug_registers
	version_4_globals
	aliases 0x186 1 0x1901 4 {0..7}
	aliases 0xc1 1 0x1900 4 {0..7}
	aliases 0x4c1 1 0x1900 4 {0..7}
}

# version_6_fixed INDEX...
version_6_fixed() {
	fixed_counters 0x1980 4 "$@"
	aliases 0x309 1 0x1980 4 "$@"
}

# each_counter GENERAL-MASK FIXED-MASK FIRST-MSR: one register for each counter in the masks.
each_counter() {
	local slot

	for slot in {0..47}; do
		if ((($1 | $2 << 32) >> slot & 1)); then
			registers $(($3 + 4 * slot))
		fi
	done
}

# auto_reload GENERAL-MASK FIXED-MASK
auto_reload() {
	leaf_bits 0x23.0 0x4 0 0 0
	leaf 0x23.2 "$1" "$2" "$1" "$2"
	each_counter "$1" "$2" 0x1902
	each_counter "$1" "$2" 0x1903
}

# arch_pebs GENERAL-MASK FIXED-MASK RECORD-GROUPS: the debug store stays, for BTS alone.
arch_pebs() {
	leaf_bits 1 0 0 0x4 0x200000		# DTES64, DS
	leaf_bits 0x23.0 0x30 0 0 0
	leaf 0x23.4 0 "$3" 0 0
	leaf 0x23.5 "$1" 3 "$2" 1
	registers 0x3f4-0x3f6 0x600
	each_counter "$1" "$2" 0x1903
}
