// SPDX-License-Identifier: GPL-2.0
/* What record takes from the module: the input as a status's attributes, and then as samples. */
#include "module/attrs.h"
#include "record/output.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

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
