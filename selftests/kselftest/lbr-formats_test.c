// SPDX-License-Identifier: GPL-2.0
// Raw LBR registers, laid out as in the vendors' manuals, come back as records.
// test-machines: haswell skylake sapphirerapids zen3 zen4
#include "testlib.h"

/* In the direct map, so that no text is read and no type is given. */
#define HIGH_FROM	0xffff888000001000ULL
#define HIGH_TO		0xffff888000002000ULL

/* CPU 1's entries as "from>to/cycles/flag,flag" with spaces between them. */
static const char *entries(void)
{
	struct json_object *list = value_at(shell("pmudbg lbr --json -C 1").json, "/cpus/0/entries");
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *entry = json_object_array_get_idx(list, i);

		fprintf(out, "%s%llx>%llx/%llu/", i ? " " : "", number_at(entry, "/from"),
			number_at(entry, "/to"), value_at(entry, "/cycles") ? number_at(entry, "/cycles") : 0);
		for (size_t flag = 0; value_at(entry, "/flags/%zu", flag); flag++)
			fprintf(out, "%s%s", flag ? "," : "", text_at(entry, "/flags/%zu", flag));
	}
	fclose(out);
	return text;
}

static void put_legacy(unsigned int slot, u64 from, u64 to)
{
	model_write(1, 0x680 + slot, from);
	model_write(1, 0x6c0 + slot, to);
}

static void put_amd(unsigned int slot, u64 from, u64 to)
{
	model_write(1, 0xc0010300 + 2 * slot, from);
	model_write(1, 0xc0010301 + 2 * slot, to);
}

/* The CPU is enumerated again as it comes online, which is how the new format is noticed. */
static void check_formats(struct __test_metadata *_metadata)
{
	static const struct {
		u64 from, to, info;
		const char *expected;
	} formats[] = {
		{ 0x0000200000001000, 0, 0, "1000>2000/0/" },
		{ HIGH_FROM, HIGH_TO, ~0ULL, "ffff888000001000>ffff888000002000/0/" },
		{ 0x1000, 0x2000, 0, "1000>2000/0/" },
		{ 0x7fff888000001000, HIGH_TO, 0, "ffff888000001000>ffff888000002000/0/predicted" },
		{ 0xc000000000001000, 0x2000, 0, "1000>2000/0/mispredicted,in_tx" },
		{ 0x1000, 0x2000, 0xe000000000000123, "1000>2000/291/mispredicted,in_tx,abort" },
		{ 0x8000000000001000, 0x0007888000002000, 0, "1000>ffff888000002000/7/mispredicted" },
		{ 0x1000, 0x2000, 0x6000000000000009, "1000>2000/9/predicted" },
	};

	for (u64 format = 0; format < ARRAY_SIZE(formats); format++) {
		model_write(1, 0x345, (model_read(1, 0x345) & ~0x3fULL) | format);
		ASSERT_EQ(0, shell("cd /sys/devices/system/cpu/cpu1 && echo 0 >online && echo 1 >online").status);
		model_write(1, 0x1c9, 3);
		put_legacy(3, formats[format].from, formats[format].to);
		model_write(1, 0xdc0 + 3, formats[format].info);
		EXPECT_STREQ(formats[format].expected, entries());
	}
}

/* The newest is at the top of the stack, which wraps, and an abort is logged twice. */
static void check_ring(struct __test_metadata *_metadata)
{
	model_write(1, 0x1c9, 1);
	put_legacy(1, 0x10, 0x11);
	put_legacy(0, 0x20, 0x31);
	put_legacy(15, 0x2000000000000030, 0x31);
	put_legacy(2, 0x1fff888000001000, 0x41);
	EXPECT_STREQ("10>11/0/predicted 30>31/0/predicted,abort ffff888000001000>41/0/predicted", entries());

	model_fault(1, 0x680, true);
	EXPECT_STREQ("10>11/0/predicted", entries());
	EXPECT_TRUE(strstr(shell("pmudbg lbr").out, "MSR 0x680 could not be read"));
}

static void check_arch(struct __test_metadata *_metadata)
{
	for (u64 i = 0; i < 10; i++) {
		model_write(1, 0x1500 + i, i == 2 ? 0 : 0x10 + i);
		model_write(1, 0x1600 + i, 0x20 + i);
	}
	model_write(1, 0x1200, 0x9100000000000005);
	model_write(1, 0x1201, 0x0500000000000006);
	/* Cycles count only with their valid bit, and a source of 0 ends the list. */
	EXPECT_STREQ("10>20/5/mispredicted 11>21/0/predicted", entries());
	EXPECT_STREQ("ind_jmp", text_at(shell("pmudbg lbr --json -C 1").json, "/cpus/0/entries/0/type"));
	EXPECT_STREQ("ret", text_at(shell("pmudbg lbr --json -C 1").json, "/cpus/0/entries/1/type"));

	model_write(1, 0x1502, 0x12);
	model_write(1, 0x14cf, 8);
	EXPECT_EQ(8, length_at(shell("pmudbg lbr --json -C 1").json, "/cpus/0/entries"));
}

static void check_amd(struct __test_metadata *_metadata)
{
	put_amd(0, 0x8000000000000010, 0x8000000000000011);
	put_amd(1, 0x20, 0x21);
	put_amd(2, 0x30, 0xa000000000000031);
	put_amd(3, 0x40, 0x4000000000000041);
	put_amd(4, 0x03ff888000001000, 0xc3ff888000002000);
	EXPECT_STREQ("10>11/0/mispredicted 30>31/0/predicted,bad 40>41/0/predicted,wrong_path ffff888000001000>ffff888000002000/0/predicted",
		     entries());
}

static void check_brs(struct __test_metadata *_metadata)
{
	for (u64 i = 0; i < 16; i++)
		put_amd(i, 0x10 + i, 0x20 + i);
	model_write(1, 0xc000010f, 0x18 | 2 << 16);
	EXPECT_STREQ("", entries());
	model_write(1, 0xc000010f, 0x38 | 2 << 16);
	EXPECT_STREQ("11>21/0/ 10>20/0/", entries());
	/* A full buffer, with perf's end mark in it. */
	model_write(1, 0xc000010f, 0x38);
	put_amd(13, 0, -2ULL);
	EXPECT_STREQ("1f>2f/0/ 1e>2e/0/", entries());
}

TEST(raw_records_are_unpacked)
{
	NEED_MODEL();
	EXPECT_STREQ("", entries());
	if (on_machine("skylake"))
		check_formats(_metadata);
	else if (on_machine("haswell"))
		check_ring(_metadata);
	else if (on_machine("sapphirerapids"))
		check_arch(_metadata);
	else if (on_machine("zen4"))
		check_amd(_metadata);
	else
		check_brs(_metadata);
}

TEST_HARNESS_MAIN
