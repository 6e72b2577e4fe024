#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every -o has one writer, and keeps its old contents unless the run succeeds.
# test-machines: skylake
. "$SELFTESTS/lib/tap.sh"
need_module
need_model

record="pmudbg record -e cpu-clock -F 500"
# Each of the commands has something to write about this.
cat >work <<'END'
pmuctl spin 40
pmuctl event -C 0 -e 5 wrmsr 0 0x186 0 >/dev/null
END
mkdir small
# The slower the kernel, the more samples: the debug one gives over a megabyte.
mount -t tmpfs -o size=8m small small
trap 'umount small' EXIT
kept=small/kept

for command in "$record" "$record --json" "$record --perf-data" "pmudbg trace" "pmudbg catch"; do
	rm -f new small/*
	echo precious >$kept
	run $command -o $kept -- nosuchcommand
	is "$command: a command that cannot run leaves the file" "$status $(cat small/*)" "2 precious"
	run $command -o new -- nosuchcommand
	ok "and makes none" test ! -e new

	for file in new $kept; do
		run $command -o "$file" -- sh -c "$command -o $file -- true; echo \$? >second; sh work"
		like "a second writer of $file is refused" "$(cat second) $err" "^2 .*another program is writing"
		ok "and the first one writes it" grep -qE 'cpu-clock|PERFEVTSEL0' "$file"
	done
	is "with nothing beside it" "$(echo small/*)" $kept

	echo precious >$kept
	run $command -o $kept -- sh -c 'cat /dev/zero >small/rest; sh work'
	like "a full disk leaves the file" "$status $(cat $kept) $err" "^2 precious "
	like "and is named" "$err" "cannot write $kept: No space"
done

rm small/*
echo precious >$kept
pmudbg trace -o $kept -- sh -c 'sh work; exec sleep 100' &
wait_for sh -c "grep -qs PERFEVTSEL0 $kept*"
kill -9 $!
wait $!
is "a run that is killed leaves the file" "$? $(cat $kept)" "137 precious"
ok "and its own output beside it" grep -q PERFEVTSEL0 $kept.*

for command in "$record --perf-data --filter pid==1" "pmudbg catch"; do
	run $command -o $kept -- true
	is "$command: nothing to write leaves the file" "$status $(cat $kept)" "0 precious"
	like "and says so" "$err" "$kept is left as it was"
done
done_testing
