# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the runners on the host and on the machine under test share.

# shellcheck disable=SC2034
KERNEL_WARNINGS='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|blocked for more than|detected stall'
KERNEL_WARNINGS="$KERNEL_WARNINGS|NMI received for unknown|irq loop stuck|unchecked .*\[pmudbg\]"

# setting FILE KEY [DEFAULT]: the value of a "test-KEY:" line in the file's header.
setting() (
	value=$(sed -n "s| *\*/\$||; s|^[#/* ]*test-$2: *||p; 40q" "$1")
	echo "${value:-${3-}}"
)

# run_test NAME SECONDS PROGRAM: runs it in an empty folder, between the marks for tally.awk.
run_test() (
	folder=$(mktemp -d)
	chmod 755 "$folder"
	start=$(date +%s)
	echo "=== begin $1"
	(cd "$folder" && exec timeout -k 5 "$2" "$3") </dev/null >"$folder.log" 2>&1
	result=$?
	awk 1 "$folder.log"
	echo "=== end $result $(($(date +%s) - start))"
	rm -rf "$folder" "$folder.log"
)

# report_failure NAME REASON: a failure outside any test, for tally.awk.
report_failure() {
	printf '=== begin %s\n1..1\nnot ok 1 %s\n=== end 1 0\n' "$1" "$2"
}

# With V set, the output of passing tests is shown too. TAP names a file to add the results to.
tally() {
	set -- -v verbose="${V-}" -v tap="${TAP-}" -f "$SELFTESTS/lib/tally.awk"
	# Otherwise Debian's awk waits for a full buffer, and shows no progress.
	if command -v mawk >/dev/null; then mawk -W interactive "$@"; else awk "$@"; fi
}
