#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Real runs, single-stepped, with Zydis's types as the truth.
. "$SELFTESTS/lib/tap.sh"

libc=/lib/x86_64-linux-gnu/libc.so.6
loader=/lib64/ld-linux-x86-64.so.2
pie=$FIXTURES/dispatch
fixed=$FIXTURES/dispatch-fixed

# classify ARGUMENT...: leaves "from to type" lines in the file got.
classify() {
	run pmudbg classify --json "$@"
	json '"\(.from) \(.to) \(.type)"' >got
}

# gives NAME FILE: the last classify gave FILE, and had nothing to say.
gives() {
	is "$1" "$status$err$(diff got "$2" | head -n 5)" 0
}

branch-trace 32 truth "$FIXTURES/libc-tour" >trace
classify --elf "$FIXTURES/libc-tour" --elf $libc --elf $loader trace
ok "a long run" test "$(wc -l <truth)" -gt 10000
gives "through three files" truth
strip -R .note.gnu.build-id -R .gnu_debuglink -o libc.so.6 $libc
run pmudbg classify --thunks --elf libc.so.6 --elf $loader trace
is "no thunk is seen where there is none" "$(grep -c thunk run.out) $(grep -c ^ind_call run.out)" \
	"0 $(grep -c '^0x7.* ind_call' truth)"

branch-trace 32 truth "$FIXTURES/dispatch-32" >trace
classify --elf "$FIXTURES/dispatch-32" --elf /lib32/libc.so.6 -j ind_call,ind_jmp,cond <trace
grep -E 'ind_|cond' truth >expected
gives "a 32-bit program, filtered" expected

# What perf itself prints, with all sorts of fields.
branch-trace 16 pie.truth "$pie" >pie.trace
trace-to-perf-data "$(wc -l <pie.truth)" perf.data <pie.trace
for fields in brstack ip,brstack comm,pid,tid,period,event,ip,sym,symoff,dso,brstack,brstacksym; do
	perf script -i perf.data --header --show-mmap-events -F $fields >script.txt 2>/dev/null
	classify --elf "$pie" --elf $libc script.txt
	gives "perf script -F $fields" pie.truth
done

# Newer perf's dsoff places a program without mmap events. ld makes offsets equal addresses.
offset=0x$(nm "$pie" | sed -n 's/^0*\(.*\) T often$/\1/p')
echo "0x5000 (/lib/a.so+0x10)/0x6000 (/x/dispatch+$offset)/P/-/-/0" >script.txt
classify --elf "$pie" script.txt
is "-F dsoff" "$(json .to_symbol)" often

classify --elf "$pie" pie.trace
is "a library's records are unknown, and none is lost" \
	"$status$err $(wc -l <got) $(grep -c '^0x7.* unknown' got)" \
	"0 $(wc -l <pie.truth) $(grep -c ^0x7 pie.truth)"

# Processes
branch-trace 16 fixed.truth "$fixed" >fixed.trace
pid=$(awk '{ print $1; exit }' fixed.trace)
{
	grep MMAP fixed.trace
	echo "PERF_RECORD_MMAP2 7/7: [0x400000(0x9000) @ 0 08:01 1 0]: r-xp /usr/bin/other program"
	echo "sh $pid 1.0: PERF_RECORD_FORK(8:8):($pid:$pid)"
	grep -v MMAP fixed.trace | sed "s/^ *$pid/ Web Content 8\/9 [001] 12.5: 1000 cycles:u: /"
} >script.txt
classify --elf "$fixed" --elf $libc script.txt
gives "a child has its parent's mappings" fixed.truth
sed 's| 8/9 | 7/7 |' script.txt >other.txt
classify --elf "$fixed" other.txt
is "another process at the same addresses" "$(cut -d' ' -f3 got | sort -u)" unknown
sed 's|cycles:u: |&\n\t  401000 main\n\t 7f0000001000 start\n|' script.txt >chains.txt
classify --elf "$fixed" --elf $libc chains.txt
gives "with call chains, the pid is lines above" fixed.truth

# Files that do not fit
grep -v MMAP fixed.trace >bare.trace
classify --elf "$FIXTURES/dispatch-fixed-O0" bare.trace
like "another build" "$status $err" "^1 .*warning: .*dispatch-fixed-O0 does not fit"
is "gives no wrong type" "$(grep -v unknown got | grep -cvxFf fixed.truth)" 0
grep -v MMAP pie.trace >bare.trace
classify --elf "$pie" bare.trace
like "no mmap events" "$err" "position-independent, so add --show-mmap-events"
cp "$pie" renamed
classify --elf renamed pie.trace
like "a renamed file is recognised" "$status $(grep -c ind_call got) $err" "^0 8 .*same layout"
sed 's|08:01 7 0|<0123abcd>|' pie.trace >script.txt
classify --elf "$pie" script.txt
like "another build id" "$status $err" "^1 .*another build id"
build_id=$(readelf -n "$pie" | sed -n 's/.*Build ID: //p')
sed "/dispatch\$/s|08:01 7 0|<$build_id>|" pie.trace >script.txt
classify --elf renamed --elf $libc script.txt
gives "the right build id, under any name" pie.truth

# The summary
line=$(grep -n 'the indirect call' "$SRCTREE/selftests/fixtures/dispatch.c" | cut -d: -f1)
for program in dispatch dispatch-clang; do
	branch-trace 32 truth "$FIXTURES/$program" >trace
	run pmudbg classify --summary --json --elf "$FIXTURES/$program" trace
	is "$program: sites in order" "$(json '[.sites[] | "\(.symbol) \(.count)"] | join(",")')" \
		"by_call 8,by_jump 4,getpid@plt 1,kill@plt 1"
	is "$program: targets and shares" "$(json '[.sites[0].targets[] | .symbol, .share]')" \
		'["often",0.75,"seldom",0.25]'
	like "$program: source line" "$(json '.sites[0].source')" "/dispatch.c:$line\$"
done
run pmudbg classify --summary --elf "$pie" pie.trace
like "as text" "$out" "57.1% +8 .* ind_call +by_call\+0x[0-9a-f]+ +dispatch.c:$line"
run pmudbg classify --summary --json -j any_ret --elf "$pie" pie.trace
is "of other types" "$(json '.sites[0] | [.type, .symbol, .count]')" '["ret","often",9]'
done_testing
