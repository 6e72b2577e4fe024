#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The kernel's own thunks on a live stack: retpolines, call depth tracking and SRSO's safe return.
# kallsyms says what is a thunk; the module goes by the code alone.
# test-machines: skylake zen4
# test-quick: zen4
# test-older-kernels: skylake
# test-cmdline: mitigations=auto pti=off spectre_v2=retpoline,generic retbleed=stuff spec_rstack_overflow=safe-ret
# test-programs: jq
. "$SELFTESTS/lib/tap.sh"
need_module
need_lbr
grep -q 'Mitigation: Retpolines' /sys/devices/system/cpu/vulnerabilities/spectre_v2 ||
	skip_all "needs a kernel that runs with retpolines"
[ -r /sys/kernel/debug/pmudbg/sessions ] || skip_all "needs debugfs"
! on_model || pmuctl live count pmi lbr kernel

cat >counts.jq <<'END'
def thunk: . // "" | (contains("thunk") and (contains("indirect") or contains("return"))) or contains("safe_ret");
def count(condition): map(select(condition)) | length;
[.[].branches[]?] | map(select(.flags | index("thunk"))) as $folded | {
	entering: count((.to_symbol | thunk) and (.from_symbol | thunk | not)),
	calls: count(.type == "ind_call"),
	planted: $folded | count(.type == "ind_call" and .to_symbol == "gid_cmp"),
	untyped: count(.type == "unknown" or .type == "none"),
	folded: $folded | length,
	returns: $folded | count(.type == "ret"),
	astray: $folded | count(.type == "ind_call" and .to_offset != "0x0"),
}
END

# Reading kallsyms takes seconds in the VM, so there both sessions get one copy of it.
if in_vm; then
	cp /proc/kallsyms kallsyms
	mount --bind kallsyms /proc/kallsyms
	trap 'umount /proc/kallsyms' EXIT
fi

# record SAMPLES OPTION...: sets the counts above as variables.
record() {
	samples=$1
	shift
	run pmudbg record --json -e cycles:k -c 10000019 -j any,k "$@" -- sort-groups "$samples"
	eval "$(jq -rs "$(cat counts.jq)"' | to_entries[] | "\(.key)=\(.value)"' run.out)"
}
entering=0 calls=0 planted=0 untyped=0 folded=0 returns=0 astray=0

record 40 --no-thunks
ok "the kernel runs through thunks" [ "$entering" -ge 5 ]
is "which hide every indirect call" "$calls" 0

record 100
ok "folding finds the planted call, $planted times" [ "$planted" -ge 20 ]
is "each leads to the start of a function" "$astray" 0
# A stack may end inside a thunk.
ok "few branches into a thunk are left" [ $((3 * entering)) -lt "$folded" ]
is "every record has a type" "$untyped" 0
if grep -qsE 'Stuffing|Safe RET' /sys/devices/system/cpu/vulnerabilities/*; then
	ok "returns are folded too" [ "$returns" -gt 0 ]
fi
done_testing
