#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The runner must not let a broken test pass.
. "$SELFTESTS/lib/tap.sh"
. "$SELFTESTS/lib/runner.sh"

# verdict NAME EXPECTED BODY
verdict() {
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n. "$SELFTESTS/lib/tap.sh"\n%s\n' "$3" >sample
	chmod +x sample
	is "$1" "$(run_test sample 2 "$PWD/sample" | tally | tail -n 1)" "$2"
}

verdict "results are counted" "2 passed, 3 failed, 1 skipped" \
	'is a 1 1; is b 1 2; like c ab ^a; unlike d ab ^a; ok e false; skip f why; done_testing'
verdict "a skipped test is no pass" "0 passed, 0 failed, 1 skipped" 'need_model'
verdict "a test that stops early fails" "1 passed, 1 failed, 0 skipped" 'pass a'
verdict "a test that checks nothing fails" "0 passed, 1 failed, 0 skipped" 'done_testing'
verdict "a bad exit status fails" "1 passed, 1 failed, 0 skipped" 'pass a; echo 1..1; exit 3'
verdict "a hang fails" "1 passed, 1 failed, 0 skipped" 'pass a; echo 1..1; sleep 60'
verdict "a sanitizer report fails" "0 passed, 1 failed, 0 skipped" \
	'run sh -c "exit 99"; done_testing'
is "a missing end marker fails" "$(printf '=== begin a\nok 1\n1..1\n' | tally | tail -n 1)" \
	"1 passed, 1 failed, 0 skipped"
done_testing
