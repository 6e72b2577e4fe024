// SPDX-License-Identifier: GPL-2.0
/* The input is a pasted kernel log. */
#include "readers.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	run_reader(data, size, size / 2);
	return 0;
}
