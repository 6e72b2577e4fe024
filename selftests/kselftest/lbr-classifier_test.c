// SPDX-License-Identifier: GPL-2.0
// The module's build of the classifier, fed with this process's memory through the LBR.
// test-machines: skylake
#include <fcntl.h>
#include <sys/mman.h>

#include "lib/branch.h"
#include "selftests/branch/insn-cases.h"
#include "testlib.h"

#define PAGE	4096

/* The type that the module gives a branch at @from, which is this process's. */
static const char *type_at(const void *from, u64 to)
{
	static char text[PAGE], type[16];
	int fd = open("/sys/kernel/debug/pmudbg/cpu0/lbr", O_RDONLY);
	const char *entry;

	model_restore();
	/* User space alone: a stack that records ring 0 is not shown. */
	model_write(0, 0x1c8, 1);
	model_write(0, 0x1d9, 1);
	model_branch(0, (u64)from, to, MODEL_FORCE);
	memset(text, 0, sizeof(text));
	entry = read(fd, text, sizeof(text) - 1) > 0 ? strstr(text, " -> ") : NULL;
	close(fd);
	model_restore();
	return entry && sscanf(entry, " -> %*x %15s", type) == 1 ? type : "no entry";
}

TEST(every_case_gets_its_type_at_the_end_of_a_mapping)
{
	char *page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	NEED_MODEL();
	pin_to_cpu(0);
	munmap(page + PAGE, PAGE);
	for (const struct insn_case *c = insn_cases; c < insn_cases + ARRAY_SIZE(insn_cases); c++) {
		char *from = page + PAGE - c->size;
		u64 to = !c->direct ? 0x1000 : c->target + (c->absolute ? 0 : (u64)page + PAGE);

		/* A user branch into the kernel's half would be taken for an interrupt. */
		if (c->mode != 64 || !c->valid || pmudbg_is_kernel_address(to))
			continue;
		memcpy(from, c->bytes, c->size);
		EXPECT_STREQ(pmudbg_branch_type_name(c->type), type_at(from, to))
			TH_LOG("%s", c->name);
	}

	/* Half a call, and no text at all. */
	memcpy(page + PAGE - 3, "\xe8\x00\x00", 3);
	EXPECT_STREQ("unknown", type_at(page + PAGE - 3, 0x1000));
	EXPECT_STREQ("unknown", type_at(page + PAGE, 0x1000));
}

TEST_HARNESS_MAIN
