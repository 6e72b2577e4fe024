// SPDX-License-Identifier: GPL-2.0
// test-libs: -lZydis
/* Any bytes as an instruction, against Zydis; and as the text beneath a stack of records. */
#include <assert.h>

#include "lib/thunk.h"
#include "selftests/branch/oracle.h"

#define DEPTH	8

struct memory {
	u64 base;
	const u8 *data;
	size_t size;
};

static size_t read_memory(void *context, u64 address, u8 *buffer, size_t size)
{
	const struct memory *memory = context;
	u64 offset = address - memory->base;

	if (offset >= memory->size)
		return 0;
	size = min(size, (size_t)(memory->size - offset));
	memcpy(buffer, memory->data + offset, size);
	return size;
}

/* The last bytes choose the flags, and each record's offsets into the text. */
static void classify_and_fold(const u8 *data, size_t size)
{
	const u8 *choices = data + size - 2 * DEPTH - 1;
	u8 flags = *choices++;
	struct memory memory = { flags & 0x80 ? 0xffffffff81000000 : 0x400000, data, size };
	struct pmudbg_thunk_text text = { .read = read_memory, .context = &memory };
	struct pmudbg_branch stack[DEPTH] = {};

	for (struct pmudbg_branch *branch = stack; branch < stack + DEPTH; branch++) {
		size_t from = *choices++ % size;

		branch->from = memory.base + from;
		branch->to = memory.base + *choices++;
		pmudbg_branch_classify(branch, data + from, size - from, flags);
		assert(branch->type < __PMUDBG_BR_MAX);
	}
	assert(pmudbg_thunks_fold(stack, DEPTH, &text) - 1 < DEPTH);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	size_t length;

	assert(!oracle_compare(data, size, true, &length));
	assert(!oracle_compare(data, size, false, &length));
	if (size > 2 * DEPTH)
		classify_and_fold(data, size);
	return 0;
}
