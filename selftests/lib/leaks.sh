#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The last test of each boot on a kernel with kmemleak.
. "$SELFTESTS/lib/tap.sh"

# An object is reported once it is five seconds old and the same in two scans.
echo scan >/sys/kernel/debug/kmemleak
sleep 5
echo scan >/sys/kernel/debug/kmemleak
is "kmemleak finds nothing" "$(head -n 100 /sys/kernel/debug/kmemleak)" ""
done_testing
