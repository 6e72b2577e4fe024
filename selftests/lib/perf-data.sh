# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Two views of a recording's records, a line for each: "FROM TO P|M|- CYCLES".

# script_records: from perf script's text. Empty slots are no records.
script_records() {
	tr ' ' '\n' | awk -F/ '/^0x.*\// && !/^0x0\/0x0\// { print $1, $2, $3, $6 }'
}

# by_perf FILE
by_perf() {
	perf script -i "$1" -F brstack 2>perf.err | script_records
}

# by_classify: from the text that the last run printed.
by_classify() {
	awk '{
		cycles = 0
		for (i = 1; i <= NF; i++) {
			if ($i == "->")
				to = $(i + 1)
			if ($i ~ /^cycles=/)
				cycles = substr($i, 8)
		}
		print $2, to, / mispredicted/ ? "M" : "P", cycles
	}' run.out
}

# same_records NAME FILE: the last run succeeded, and printed the records that are in FILE.
same_records() {
	by_classify >ours
	# shellcheck disable=SC2154
	is "$1" "$status $(test -s ours && echo some) $(sed 's/ - / P /' "$2" | diff - ours | head -n 5)" \
		"0 some "
}

# types_by_objdump PROGRAM: "ADDRESS TYPE" for each of its branches.
types_by_objdump() {
	objdump -d --no-show-raw-insn "$1" | awk '
		{ sub(/\t(notrack|bnd|repz) /, "\t") }
		$2 ~ /^(j|call|ret|syscall)/ {
			type = $2 ~ /^j/ && $2 != "jmp" ? "cond" : $2
			print "0x" substr($1, 1, length($1) - 1), ($3 ~ /^\*/ ? "ind_" : "") type
		}'
}
