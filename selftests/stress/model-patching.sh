#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The guest survives when one CPU patches code that another is running.
# test-machines: skylake
# test-module: unloaded
. "$SELFTESTS/lib/tap.sh"
need_model

taskset 1 insmod /culprit.ko do=patch cpu=1 value=4
like "the other CPU ran the patched code" "$(cat /sys/module/culprit/parameters/passes)" '^[1-9]'
rmmod culprit
done_testing
