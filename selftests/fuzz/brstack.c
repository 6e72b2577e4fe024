// SPDX-License-Identifier: GPL-2.0
/* Any text as classify's input, in each of its modes, and as a branch filter. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "classify/classify.h"
#include "lib/branch-filter.h"

typedef int classifier(const struct classify_options *, struct lines *, FILE *);

static void run(classifier *classify, const struct classify_options *options, int fd)
{
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct lines in;

	if (lines_open(&in, path))
		abort();
	classify(options, &in, stdout);
	lines_close(&in);
	free(path);
}

static void parse_filter(const u8 *data, size_t size)
{
	char *words = must(strndup((const char *)data, size)), text[PMUDBG_FILTER_TEXT_MAX];
	u64 filter = 0, again = 0;
	size_t length;

	pmudbg_filter_parse(words, &filter, &length);
	assert(!pmudbg_filter_parse(pmudbg_filter_format(filter, text), &again, &length));
	assert(again == filter);
	free(words);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct classify_options options = {
		.elf_paths = (const char *[]){ "/bin/true" },
		.elf_count = 1,
		.filter = PMUDBG_FILTER_ALL,
		.thunks = true,
		.json = size & 1,
		.summary = size & 2,
	};
	int fd = memfd_create("input", 0);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	run(classify_recording, &options, fd);
	run(classify_bytes, &options, fd);
	close(fd);
	parse_filter(data, size);
	return 0;
}
