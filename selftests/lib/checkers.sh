#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The last test of each boot on the debug kernel. A checker that has given up is silent too.
. "$SELFTESTS/lib/tap.sh"

KMEMLEAK=/sys/kernel/debug/kmemleak

like "lockdep is still on" "$(cat /proc/lockdep_stats)" 'debug_locks: +1$'

# An object is reported once it is five seconds old and the same in two scans.
echo scan >$KMEMLEAK && sleep 5 && echo scan >$KMEMLEAK
is "so is kmemleak" $? 0
is "and it finds nothing" "$(head -n 100 $KMEMLEAK)" ""
done_testing
