#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The last test of each boot on the debug kernel. A checker that has given up is silent too.
# Descriptors 7 and 8 write and read kmemleak's file.
. "$SELFTESTS/lib/tap.sh"

like "lockdep is still on" "$(cat /proc/lockdep_stats)" 'debug_locks: +1$'

# An object is reported once it is five seconds old and the same in two scans.
echo scan >&7 && sleep 5 && echo scan >&7
is "so is kmemleak" $? 0
is "and it finds nothing" "$(head -n 100 <&8)" ""
done_testing
