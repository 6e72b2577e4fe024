// SPDX-License-Identifier: GPL-2.0
// A datagram from the module, through the parsers and on to the printers.
#include <stdint.h>

#include "view/view.h"
#include "lbr/lbr-view.h"
#include "lib/branch-filter.h"
#include "snapshot/saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The transport has checked the length, so the input is the payload. */
	size_t length = MNL_NLMSG_HDRLEN + size;
	struct nlmsghdr *message = xcalloc(1, MNL_ALIGN(length));
	struct lbr_stacks stacks = {};
	struct snapshot snap = {};

	if (fileno(stdout) == 1)
		stdout = must(fopen("/dev/null", "w"));
	message->nlmsg_len = length;
	message->nlmsg_type = NLMSG_DONE + size % 2;
	message->nlmsg_flags = NLM_F_ACK_TLVS;
	memcpy(mnl_nlmsg_get_payload(message), data, size);

	fputs(module_extack(message) ?: "", stdout);
	if (!parse_cpu_reply(message, &snap)) {
		view_snapshot(&snap, VIEW_ALL);
		view_sysrq(&snap);
		saved_write(&snap, stdout);
	}
	if (!parse_lbr_reply(message, &stacks))
		explain_filter(&stacks, PMUDBG_FILTER_ALL, false);

	snapshot_free(&snap);
	lbr_stacks_free(&stacks);
	free(message);
	return 0;
}
