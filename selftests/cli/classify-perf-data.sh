#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Reading perf.data: each layout gives what perf script does, and damage is refused.
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/perf-data.sh"
export HOME="$PWD"

program=$FIXTURES/dispatch
branch-trace 8 truth "$program" | sed '/MMAP/!s|/P/|/M/|' >trace
count=$(wc -l <truth)

trace-to-perf-data "$count" perf.data <trace
run pmudbg classify --json </dev/null
is "./perf.data needs no flags, and the types are Zydis's" \
	"$status$err$(json '"\(.from) \(.to) \(.type)"' | diff - truth)" 0
run pmudbg classify --summary --json -j any perf.data
types_by_objdump "$program" >objdump.txt
json ".sites[] | select(.file == \"$program\") | \"\(.from) \(.type)\"" >sites
is "and objdump's" "$(($(wc -l <sites) > 8)) $(grep -cvxFf objdump.txt sites)" "1 0"

# All of sample_type but the second kind of weight, and without the counts.
every=0xffffef
while read -r options; do
	# shellcheck disable=SC2086
	trace-to-perf-data $options 9000 some.data <trace
	by_perf some.data >expected
	run pmudbg classify some.data
	same_records "layout $options" expected
	unlike "layout $options: placed, although the mappings come late" "$out" ^unknown
done <<END
-c 3
-c 2 -s $every -b 0x20000 -e 3
-c 2 -s 0x1000248 -e 2
-s 0x50 -r 0x13
-s 0x50 -r 0x1b
-c 3 -s 0x20 -z
END

# A compressed file's records are copied, and a plain one's wait in its mapping.
trace-to-perf-data -c 3 700000 large.data <trace
trace-to-perf-data -c 3 -z 700000 compressed.data <trace
run pmudbg classify --summary -j any large.data
is "a file that is mapped anew on the way" "$status ${out%% *} $out" \
	"0 700000 $(pmudbg classify --summary -j any compressed.data)"

# Only a newer perf knows of branch counters, so the plain layout is the measure.
trace-to-perf-data -c 3 9000 plain.data <trace
by_perf plain.data >expected
trace-to-perf-data -c 3 -b 0xa0000 -s 0x4000 9000 counters.data <trace
run pmudbg classify counters.data
same_records "branch counters" expected

perf inject -i plain.data -o - >pipe.data 2>/dev/null
run sh -c 'cat pipe.data | pmudbg classify'
same_records "pipe mode" expected
run pmudbg classify pipe.data
same_records "pipe mode, saved in a file" expected
run sh -c 'cat plain.data | pmudbg classify -'
same_records "a file through a pipe" expected
mkdir folder
cp plain.data folder/data
run pmudbg classify folder
same_records "the folder of --kcore" expected

# patched OFFSET BYTES: classifies a copy of plain.data with those bytes changed.
patched() {
	cp plain.data bad.data
	printf '%b' "$2" | dd of=bad.data bs=1 seek="$1" conv=notrunc status=none
	run pmudbg classify bad.data
}

data=$(od -An -tu8 -j 40 -N 8 plain.data | tr -d ' ')
size=$(od -An -tu2 -j $((data + 6)) -N 2 plain.data | tr -d ' ')
patched "$data" '\077'
is "an unknown record is skipped" "$status $(wc -l <run.out)" "0 $((9000 - 8))"
patched "$data" '\02'
like "a record of losses is reported" "$status $err" "^0 .*lost [1-9][0-9]* samples"

patched 48 '\0\0\0\0'
truncate -s -100 bad.data
run pmudbg classify bad.data
like "a killed writer's file gives what it holds" "$status $(($(wc -l <run.out) > 8900)) $err" \
	"^0 1 .*unfinished"
run sh -c 'head -c 200001 pipe.data | pmudbg classify'
like "so does its pipe" "$status $(($(wc -l <run.out) > 4000)) $err" "^0 1 .*unfinished"

at=$(printf %#x $((data + size)))
patched $((data + size + 6)) '\0\0'
like "a record of no size" "$status $err" "^2 .*damaged at offset $at: a record is shorter"
patched $((data + size + 48)) '\0377\0377'
like "a stack that overruns its record" "$status $err" "^2 .*damaged at offset $at: .*too short"
patched 16 '\01'
like "an impossible size of event" "$status $err" "^2 .*damaged at offset 0x10"
patched 0 2ELIFREP
like "big-endian" "$status $err" "^2 .*big-endian.*offset 0"
head -c 50000 plain.data >bad.data
run pmudbg classify --summary bad.data
like "a copy that was cut short" "$status $out$err" "^2 pmudbg: .*offset 0xc350: it is cut short"
cp plain.data bad.data
run sh -c '{ pmudbg classify bad.data; echo $? >status; } | { head -n 1 && : >bad.data && cat; }'
like "a file that is emptied meanwhile" "$(cat status) $err" "^2 pmudbg: a file shrank"
id=$(readelf -n "$program" | sed -n 's/.*Build ID: //p')
sed "/MMAP.*dispatch/s/ @ \([^ ]*\) .*\]:/ @ \1 <$id>]:/" trace | trace-to-perf-data -t 9000 plain.data
head -c -8 plain.data >bad.data
run pmudbg classify bad.data
like "one that lacks only some features is read" "$status $(wc -l <run.out) $err" "^0 9000 .*damaged build ids or other features"
features=$((data + $(od -An -tu8 -j 48 -N 8 plain.data | tr -d ' ')))
patched $(($(od -An -tu8 -j "$features" -N 8 plain.data | tr -d ' ') + 6)) '\01\0'
like "and so is one with a damaged build id" "$status $(wc -l <run.out) $err" "^0 9000 .*damaged build ids"
pmudbg classify -o copy.data bad.data 2>/dev/null
run pmudbg classify copy.data
is "whose copy is whole" "$status $err" "0 "
trace-to-perf-data -z 900 plain.data <trace
patched $((data + 8)) junk
like "bad compressed data" "$status $err" "^2 .*damaged at offset $(printf %#x "$data"): zstd"

rm perf.data
run pmudbg classify </dev/null
like "nothing to read" "$status $err" "^2 .*no perf.data here"

if [ ! -d "$SHARED/recordings" ]; then
	skip "recordings of real machines" "needs ../shared"
	done_testing
fi
for name in branch-4.14 callgraph_and_branch-3.8 branch_stack_spec; do
	cp "$SHARED/recordings/perf.data.$name" real.data
	by_perf real.data >expected
	run pmudbg classify real.data
	same_records "$name" expected
	like "$name: the missing kernel is named" "$err" "no code for .kernel.kallsyms. with build id"
	run pmudbg classify -o copy.data real.data
	is "$name: a copy keeps everything" "$(perf script -i copy.data --show-mmap-events \
		--show-task-events -F +brstack 2>/dev/null | cksum)" "$(perf script -i real.data \
		--show-mmap-events --show-task-events -F +brstack 2>/dev/null | cksum)"
	rm -f real.data
done
run pmudbg classify "$SHARED/recordings/perf.data.hybrid_topology"
like "no branch stacks" "$status $err" "^2 .*no branch stacks; record them with 'perf record -b'"
run pmudbg classify "$SHARED/recordings/perf.data.branch_stack_hw_index"
like "not x86" "$status $err" "^2 .*recorded on aarch64, not x86"
done_testing
