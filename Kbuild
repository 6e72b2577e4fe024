# SPDX-License-Identifier: GPL-2.0
obj-m := pmudbg.o
pmudbg-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c $(src)/lib/*.c)))

ccflags-y := -I$(src) -I$(src)/include/uapi
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += -D'PMUDBG_VERSION="$(shell cat $(src)/VERSION)"'

# Whether this kernel has the members of perf's that compat.h walks through, whatever its version.
perf-walk := $(call try-run,$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h -DMODULE -DKBUILD_MODNAME='"pmudbg"' \
	-DPMUDBG_HAVE_PERF_WALK -fsyntax-only -x c $(src)/kmod/compat.h,-DPMUDBG_HAVE_PERF_WALK)
ccflags-y += $(perf-walk)
