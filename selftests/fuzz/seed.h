/* SPDX-License-Identifier: GPL-2.0 */
/* For binary formats that chance alone never gets right: now and then an input starts afresh. */
#ifndef PMUDBG_FUZZ_SEED_H
#define PMUDBG_FUZZ_SEED_H

#include "lib/base.h"

#define SEED_SIZE	2048

/* The target's: writes a valid input into zeroed, aligned @buffer, and returns its size. */
static size_t write_seed(void *buffer);

size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int random);

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int random)
{
	u64 buffer[SEED_SIZE / sizeof(u64)] = {};

	if (random % 1024)
		return LLVMFuzzerMutate(data, size, room);
	size = min(room, write_seed(buffer));
	memcpy(data, buffer, size);
	return size;
}

#endif /* PMUDBG_FUZZ_SEED_H */
