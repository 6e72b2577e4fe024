// SPDX-License-Identifier: GPL-2.0
#include <sys/inotify.h>
#include <sys/stat.h>

#include "branches/branch-io.h"
#include "branches/brstack.h"
#include "core/put.h"
#include "symbols/space.h"
#include "testlib.h"

static const char *name_at(struct spaces *spaces, int pid, u64 address)
{
	static char copy[256];
	char *name = place_name(spaces_find(spaces, pid, address));

	snprintf(copy, sizeof(copy), "%s", name);
	free(name);
	return copy;
}

TEST(a_mapping_replaces_what_it_overlaps)
{
	struct spaces spaces = {};

	spaces_mmap(&spaces, 1, 0x10000, 0x4000, 0x1000, "/gone/old");
	EXPECT_STREQ("old+0x2800", name_at(&spaces, 1, 0x11800));
	spaces_mmap(&spaces, 1, 0x11000, 0x1000, 0, "/gone/new");
	EXPECT_STREQ("new+0x800", name_at(&spaces, 1, 0x11800));
	EXPECT_STREQ("old+0x1fff", name_at(&spaces, 1, 0x10fff));
	EXPECT_STREQ("old+0x3000", name_at(&spaces, 1, 0x12000));
	EXPECT_STREQ("0x14000", name_at(&spaces, 1, 0x14000));
	spaces_mmap(&spaces, 1, 0, 0x20000, 0, "//anon");
	EXPECT_STREQ("0x12000", name_at(&spaces, 1, 0x12000));
	spaces_free(&spaces);
}

TEST(fork_copies_and_exec_clears)
{
	struct spaces spaces = {};

	spaces_mmap(&spaces, 1, 0x10000, 0x1000, 0, "/gone/parent");
	spaces_fork(&spaces, 1, 1);
	spaces_fork(&spaces, 2, 1);
	spaces_exec(&spaces, 1);
	EXPECT_STREQ("parent+0x10", name_at(&spaces, 2, 0x10010));
	EXPECT_STREQ("0x10010", name_at(&spaces, 1, 0x10010));
	EXPECT_STREQ("0x10010", name_at(&spaces, 3, 0x10010));
	spaces_forget(&spaces, 2);
	EXPECT_FALSE(spaces_has_process(&spaces, 2));
	EXPECT_TRUE(spaces_has_process(&spaces, 1));
	spaces_free(&spaces);
}

TEST(a_live_process_has_symbols)
{
	struct spaces spaces = {};

	ASSERT_TRUE(spaces_read_proc(&spaces, getpid()));
	EXPECT_STREQ("name_at+0x1", name_at(&spaces, getpid(), (size_t)name_at + 1));
	EXPECT_STREQ("getppid", name_at(&spaces, getpid(), (size_t)getppid));
	spaces_free(&spaces);
}

TEST(only_a_regular_file_is_opened)
{
	struct image *image = image_new("fifo");
	int opens = inotify_init1(IN_NONBLOCK);
	struct inotify_event event;

	ASSERT_EQ(0, mkfifo("fifo", 0600));
	ASSERT_LE(0, inotify_add_watch(opens, "fifo", IN_OPEN));
	EXPECT_STREQ("not a regular file", image_load(image));
	EXPECT_EQ(-1, read(opens, &event, sizeof(event)));
	image_free(image);
}

TEST(kallsyms)
{
	FILE *file = fopen("kallsyms", "w");
	struct symtab table = {};

	fputs("0000000000000000 T hidden\nffffffff81000000 T _stext\n"
	      "ffffffff81000000 T startup_64\n"
	      "ffffffff81000100 D data\nffffffffc0000000 t probe\t[module]\n", file);
	fclose(file);
	symtab_add_kallsyms(&table, "kallsyms");
	symtab_sort(&table);
	EXPECT_STREQ("startup_64", symtab_find(&table, 0xffffffff81000108)->name);
	EXPECT_STREQ("probe", symtab_find(&table, 0xffffffffc0000008)->name);
	EXPECT_EQ(NULL, symtab_find(&table, 0xffffffffb0000008));
	EXPECT_EQ(NULL, symtab_find(&table, 8));
	symtab_free(&table);
}

TEST(numbers_are_written_as_by_printf)
{
	srandom(1);
	for (int i = 0; i < 10000; i++) {
		u64 value = ((u64)random() << 33 ^ (u64)random() << 16 ^ random()) >> i % 64;
		char ours[64], theirs[64];

		*put_decimal(put_hex(ours, value), value) = '\0';
		sprintf(theirs, "0x%llx%llu", value, value);
		ASSERT_STREQ(theirs, ours);
	}
}

TEST(any_symbol_stays_text_in_json)
{
	struct image *image = image_new("file");
	struct json_object *object;
	char quotes[2 * SYMBOL_NAME_MAX] = "";
	FILE *file = fopen("branch.json", "w");
	struct json json;

	memset(quotes, '"', sizeof(quotes) - 1);
	symtab_add(&image->symtab, 0x10, 0x20, "a\"\033[2J\xff");
	symtab_add(&image->symtab, 0x20, 0x30, quotes);
	symtab_sort(&image->symtab);
	image->has_symtab = true;
	json_begin(&json, file, JSON_LINE);
	json_add_branch(&json, &(struct pmudbg_branch){ .flags = ~0U },
			(struct place){ image, 0x11 }, (struct place){ image, 0x20 });
	json_end(&json);
	fclose(file);
	object = json_object_from_file("branch.json");
	EXPECT_STREQ("a\"\\x1b[2J\\xff", text_at(object, "/from_symbol"));
	EXPECT_EQ(1, number_at(object, "/from_offset"));
	EXPECT_EQ(SYMBOL_NAME_MAX, strlen(text_at(object, "/to_symbol")));
	json_object_put(object);
	image_free(image);
}

TEST(brstack_text_reads_back)
{
	const struct pmudbg_branch branch = {
		.from = 0x401000, .to = 0xffffffff81000000, .cycles = 65535,
		.type = PMUDBG_BR_IND_JMP,
		.flags = PMUDBG_BR_F_MISPREDICTED | PMUDBG_BR_F_IN_TX | PMUDBG_BR_F_WRONG_PATH,
	};
	char line[256];
	FILE *out = fmemopen(line, sizeof(line), "w");
	struct brstack_record record;
	const char *text;

	brstack_print_sample(0x401020, &branch, 1, out);
	fclose(out);
	EXPECT_STREQ("401020", strtok(line, "\n "));
	text = strtok(NULL, "\n ");
	ASSERT_STREQ("0x401000/0xffffffff81000000/M/X/-/65535/IND/SPEC_WRONG_PATH", text);
	ASSERT_EQ(NULL, brstack_parse(&text, &record));
	EXPECT_EQ(branch.to, record.branch.to);
	EXPECT_EQ(branch.flags, record.branch.flags);
	EXPECT_EQ(branch.cycles, record.branch.cycles);
	EXPECT_EQ(branch.type, record.branch.hw_type);
}

TEST_HARNESS_MAIN
