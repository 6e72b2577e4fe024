# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Athlon 64 X2: four legacy counters and nothing more.
. parts/amd.sh
identity AuthenticAMD 0xf 0x43 3 1 0x80000018

core() {
	amd_basics
	counters 0xc0010000 0xc0010004 1 {0..3}
}
