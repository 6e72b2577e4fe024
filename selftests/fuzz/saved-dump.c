// SPDX-License-Identifier: GPL-2.0
/* The input is a saved dump, and after an empty line another to compare it with. */
#include "readers.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const u8 *gap = memmem(data, size, "\n\n", 2);

	run_reader(data, size, gap ? (size_t)(gap - data) : size);
	return 0;
}
