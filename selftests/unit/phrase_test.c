// SPDX-License-Identifier: GPL-2.0
#include "input/phrase.h"
#include "testlib.h"

struct tally {
	int count;
	struct captures last;
};

static void note(void *data, const struct captures *got)
{
	struct tally *tally = data;

	tally->count++;
	tally->last = *got;
}

static const struct phrase phrases[] = { { "cpu#%d: gen-pmc%d ctrl: %v", note, 0 }, {} };

static struct tally scan(const char *first, size_t length, const char *second)
{
	static struct phrase_scanner scanner;
	struct tally tally = {};

	phrase_init(&scanner, phrases, &tally);
	phrase_scan(&scanner, first, length, 1);
	phrase_scan(&scanner, second, strlen(second), 2);
	phrase_finish(&scanner);
	return tally;
}

static const char line[] = "CPU#5:   gen-PMC3 ctrl:  000000010043003c";

TEST(a_line_may_be_wrapped_anywhere_after_its_first_two_characters)
{
	for (size_t cut = 2; cut <= strlen(line); cut++) {
		char *rest = xasprintf("> > %s", line + cut);
		struct tally tally = scan(line, cut, rest);

		EXPECT_EQ(1, tally.count) TH_LOG("wrapped at %zu", cut);
		EXPECT_EQ(0x10043003c, tally.last.value);
		EXPECT_EQ(3, tally.last.number[1]);
		free(rest);
	}
}

TEST(a_line_that_was_cut_is_dropped_and_spares_the_next)
{
	for (size_t cut = 0; cut < strlen(line); cut++) {
		struct tally tally = scan(line, cut, "CPU#6:   gen-PMC0 ctrl:  0000000000000001");

		EXPECT_EQ(1, tally.count) TH_LOG("cut at %zu", cut);
		EXPECT_EQ(6, tally.last.number[0]);
	}
}

TEST_HARNESS_MAIN
