/* SPDX-License-Identifier: GPL-2.0 */
/* All that a test in C needs. A helper that cannot do its job says why and fails the test. */
#ifndef SELFTESTS_TESTLIB_H
#define SELFTESTS_TESTLIB_H

#include <unistd.h>

#include "machine.h"
#include "model.h"
#include "shell.h"

/* Last, as it defines some of lib/base.h's macros again. */
#include <kselftest_harness.h>

/* The harness declares a fixture's functions nowhere. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* Far too short for an emulated debug kernel. The runner has a limit of its own. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1500

#define SKIP_UNLESS(condition, reason) do {		\
	if (!(condition))				\
		SKIP(return, reason);			\
} while (0)

#define NEED_ROOT()	SKIP_UNLESS(!geteuid(), "needs root")
#define NEED_MODEL()	SKIP_UNLESS(on_model(), "needs the VM's modelled PMU")
#define NEED_PMU()	SKIP_UNLESS(start_pmu(), "needs a PMU")
#define NEED_VM()	SKIP_UNLESS(machine_name(), "runs only in the project's VM")
#define NEED_MODULE()	SKIP_UNLESS(!geteuid() && !access("/sys/module/pmudbg", F_OK), \
				    "needs root and pmudbg.ko loaded")

#endif /* SELFTESTS_TESTLIB_H */
