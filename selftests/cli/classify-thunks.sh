#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Real runs of gcc's and clang's thunks fold into the branches of a build without any.
. "$SELFTESTS/lib/tap.sh"

# story PROGRAM OPTION...: each branch of main's loops that is not a direct jump.
story() {
	program=$1
	shift
	pmudbg classify --json --elf "$program" -j call,ind_call,ind_jmp,any_ret "$@" trace |
		jq -r --arg ours '^(main|by_|often|seldom|__.*(_thunk|retp))' '
			select([.from_symbol, .to_symbol] | all(. and test($ours)))
			| "\(.type) \(.from_symbol) \(.to_symbol)"'
}

addresses() {
	pmudbg classify --json --thunks --elf "$1" trace | jq -r '"\(.type) \(.from) \(.to)"'
}

for pair in thunk: thunk-inline: thunk-32:-32 thunk-clang:-clang thunk-clang-32:-clang-32; do
	name=dispatch-${pair%:*}
	plain=$FIXTURES/dispatch${pair#*:}
	branch-trace 1024 truth "$plain" >trace
	expected=$(story "$plain")
	branch-trace 1024 truth "$FIXTURES/$name" >trace

	like "$name: the plain build has indirect calls" "$expected" "^ind_call by_call often"
	unlike "$name: thunks hide them" "$(story "$FIXTURES/$name")" "^ind_"
	is "$name: folded" "$(story "$FIXTURES/$name" --thunks)" "$expected"
	strip -o "$name" "$FIXTURES/$name"
	is "$name: stripped" "$(addresses "$name")" "$(addresses "$FIXTURES/$name")"
done

# Stacks this shallow cut thunks at both ends.
for name in dispatch-thunk dispatch-thunk-inline; do
	branch-trace 5 truth "$FIXTURES/$name" >trace
	sites=$(story "$FIXTURES/$name" --thunks | awk '/^ind_/ { print $1, $2 }' | sort -u | xargs)
	is "$name: a cut thunk gets no wrong site" "$sites" "ind_call by_call ind_jmp by_jump"
done
done_testing
