// SPDX-License-Identifier: GPL-2.0
/* What record takes from the module: the input as a status's attributes, and then as samples. */
#include "lib/branch-filter.h"
#include "module/attrs.h"
#include "record/output.h"
#include "seed.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Two samples of one task, each with a branch. */
static size_t write_seed(void *buffer)
{
	struct {
		struct pmudbg_sample sample;
		struct pmudbg_branch branch;
	} *records = buffer;

	for (int i = 0; i < 2; i++) {
		records[i].sample = (struct pmudbg_sample){
			.size = sizeof(*records), .branch_count = 1, .pid = 7, .tid = 7,
			.time = 100000000 + i, .ip = 0x1000, .period = 3, .comm = "perf",
		};
		records[i].branch = (struct pmudbg_branch){
			0x1000, 0x2000, PMUDBG_BR_F_PREDICTED, 1, PMUDBG_BR_CALL, PMUDBG_BR_CALL,
		};
	}
	return 2 * sizeof(*records);
}

static void parse_status(const u8 *data, size_t size)
{
	void *buffer = xcalloc(1, MNL_NLMSG_HDRLEN + GENL_HDRLEN + MNL_ATTR_HDRLEN +
				  MNL_ALIGN(size));
	struct nlmsghdr *reply = mnl_nlmsg_put_header(buffer);
	struct session_status status;

	mnl_nlmsg_put_extra_header(reply, GENL_HDRLEN);
	mnl_attr_put(reply, PMUDBG_A_STATUS | NLA_F_NESTED, size, data);
	session_parse_status(reply, &status);
	free(buffer);
}

static void print_samples(const u8 *data, size_t size, enum record_format format)
{
	static struct record_options options = { .output = "/dev/null", .event.name = "cycles" };
	/* With no rereads left, the host's processes stay out of it. */
	static struct tracker tracker = { .rereads = ~0U };
	const struct pmudbg_sample *sample;
	struct output output;

	options.format = format;
	options.branch_filter = size % 2 ? 0 : PMUDBG_FILTER_ALL;
	if (output_open(&output, &options, &tracker))
		abort();
	for (; (sample = session_parse_sample(data, size)); data += sample->size) {
		output_sample(&output, sample);
		size -= sample->size;
	}
	output_close(&output, &(struct session_status){ .kept = 1 });
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (size > MODULE_BUFFER_SIZE)
		return 0;
	parse_status(data, size);
	for (int format = FORMAT_SUMMARY; format <= FORMAT_BRSTACK; format++)
		print_samples(data, size, format);
	return 0;
}
