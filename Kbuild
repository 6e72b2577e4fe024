# SPDX-License-Identifier: GPL-2.0
obj-m := pmudbg.o
pmudbg-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c $(src)/lib/*.c)))

ccflags-y := -I$(src) -I$(src)/include/uapi
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += -D'PMUDBG_VERSION="$(shell cat $(src)/VERSION)"'
