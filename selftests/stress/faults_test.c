// SPDX-License-Identifier: GPL-2.0
// Each register faults in turn: under a loaded module, and while the module loads.
// test-machines: skylake arrowlake-h zen3 zen4
// test-quick: skylake
// test-cpus: 3
// test-vm: --parallel --faults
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

static void set_faults(unsigned int first, unsigned int end, bool on)
{
	for (unsigned int i = first; i < end; i++)
		model_fault(CPU, model_register(CPU, i), on);
}

/*
 * A load that meets no fault among several registers stands for a load with each of them,
 * and the test above has tried the readers. Otherwise each half gets a load of its own.
 */
static void load_with_faults(struct __test_metadata *_metadata, struct genl_client *client,
			     unsigned int first, unsigned int end)
{
	u64 faults = model_tally(CPU, MODEL_FAULTS);
	unsigned int middle = (first + end) / 2;
	bool met;

	set_faults(first, end, true);
	reload(client);
	met = faults != model_tally(CPU, MODEL_FAULTS);
	EXPECT_TRUE(every_reader_works(client))
		TH_LOG("loaded while %#x to %#x fault", model_register(CPU, first),
		       model_register(CPU, end - 1));
	set_faults(first, end, false);

	if (!met || middle == first)
		return;
	load_with_faults(_metadata, client, first, middle);
	load_with_faults(_metadata, client, middle, end);
}

TEST_F_TIMEOUT(faulting, none_keeps_the_module_from_loading, 1200)
{
	unsigned int registers = 0;

	while (model_register(CPU, registers))
		registers++;
	ASSERT_LE(12, registers);
	load_with_faults(_metadata, &self->client, 0, registers);
}

TEST_HARNESS_MAIN
