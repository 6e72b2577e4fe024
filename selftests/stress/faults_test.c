// SPDX-License-Identifier: GPL-2.0
// Each register faults in turn: under a loaded module, and while the module loads.
// test-machines: skylake arrowlake-h zen3 zen4
#include <err.h>

#include "genl.h"
#include "testlib.h"

#define CPU	0

static void reload(struct genl_client *client)
{
	errno = unload_module() ?: load_module();
	if (errno)
		err(1, "reloading the module");
	mnl_socket_close(client->socket);
	genl_connect(client);
}

static bool every_reader_works(struct genl_client *client)
{
	return !genl_ask_valid(client, PMUDBG_CMD_CPU_GET, NLM_F_DUMP, -1).error &&
	       !genl_ask_valid(client, PMUDBG_CMD_LBR_GET, NLM_F_DUMP, -1).error &&
	       !read_whole_file("/sys/kernel/debug/pmudbg/cpu0/registers") &&
	       !read_whole_file("/sys/kernel/debug/pmudbg/cpu0/lbr");
}

FIXTURE(faulting) {
	struct genl_client client;
	u64 writes;
};

FIXTURE_SETUP(faulting)
{
	NEED_MODEL();
	genl_connect(&self->client);
	self->writes = model_tally(MODEL_ALL_CPUS, MODEL_WRITES);
}

FIXTURE_TEARDOWN(faulting)
{
	EXPECT_EQ(self->writes, model_tally(MODEL_ALL_CPUS, MODEL_WRITES));
}

TEST_F_TIMEOUT(faulting, each_is_reported_as_a_fault, 600)
{
	unsigned int reported = 0;

	for (unsigned int i = 0; model_register(CPU, i); i++) {
		u32 msr = model_register(CPU, i);
		struct genl_answer answer;

		model_fault(CPU, msr, true);
		answer = genl_ask_valid(&self->client, PMUDBG_CMD_CPU_GET, 0, -1);
		EXPECT_TRUE(every_reader_works(&self->client))
			TH_LOG("while %#x faults", msr);
		EXPECT_EQ(answer.faults ? msr : 0, answer.faulted_msr);
		reported += answer.faults;
		model_fault(CPU, msr, false);
	}
	EXPECT_EQ(genl_ask_valid(&self->client, PMUDBG_CMD_CPU_GET, 0, -1).registers, reported);
	EXPECT_GE(reported, 12);
}

TEST_F_TIMEOUT(faulting, none_keeps_the_module_from_loading, 1200)
{
	for (unsigned int i = 0; model_register(CPU, i); i++) {
		u32 msr = model_register(CPU, i);

		model_fault(CPU, msr, true);
		reload(&self->client);
		EXPECT_TRUE(every_reader_works(&self->client))
			TH_LOG("loaded while %#x faults", msr);
		model_fault(CPU, msr, false);
	}
}

TEST_HARNESS_MAIN
