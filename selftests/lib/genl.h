/* SPDX-License-Identifier: GPL-2.0 */
/* Raw requests to the module, sharing nothing with the tool's transport. */
#ifndef SELFTESTS_GENL_H
#define SELFTESTS_GENL_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/pmudbg.h>

#include "lib/base.h"

struct genl_client {
	struct mnl_socket *socket;
	u16 family;
	char request[8192] __attribute__((aligned(4)));
};

struct genl_answer {
	int error;		/* a positive errno, or 0 */
	char reason[256];	/* the extended acknowledgement's message */
	u64 refusal;		/* and its cookie */
	unsigned int replies;
	unsigned int registers, faults;
	u32 faulted_msr;	/* the last of them */
	int session;		/* from RECORD_START, or -1 */
};

void genl_connect(struct genl_client *client);
struct nlmsghdr *genl_begin(struct genl_client *client, u8 command, u16 flags);
/*
 * Begins a valid request. Queries ask about CPU 0 unless they are dumps,
 * RECORD_START samples every CPU's clock, and the others name @session.
 */
struct nlmsghdr *genl_begin_valid(struct genl_client *client, u8 command, u16 flags, int session);
/* Sends the request and reads every reply. */
struct genl_answer genl_ask(struct genl_client *client);
struct genl_answer genl_ask_valid(struct genl_client *client, u8 command, u16 flags, int session);

#endif /* SELFTESTS_GENL_H */
