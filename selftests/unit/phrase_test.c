// SPDX-License-Identifier: GPL-2.0
#include "input/phrase.h"
#include "testlib.h"

struct tally {
	int count, doubts;
	struct captures last;
};

static void note(void *data, const struct captures *got)
{
	struct tally *tally = data;

	tally->count++;
	tally->last = *got;
}

static void doubt(void *data, enum phrase_doubt kind __attribute__((unused)),
		  unsigned long number __attribute__((unused)))
{
	((struct tally *)data)->doubts++;
}

/* Two lines, after @padding bytes of others, which move them about in the window. */
static struct tally scan(size_t padding, const char *first, size_t length, const char *second)
{
	struct tally tally = {};
	struct phrase_scanner *scanner = phrase_new(doubt, &tally);
	unsigned long number = 0;

	phrase_add(scanner, "CPU#%c: gen-PMC%d ctrl: %v", note, NULL);
	phrase_add(scanner, "unhandled rdmsr: 0x%m", note, NULL);
	phrase_add(scanner, "CPU#%c: write: %s", note, NULL);
	for (size_t left = padding, part; left; left -= part) {
		part = min(left, strlen("some other line"));
		phrase_add_line(scanner, "some-other-line", part, ++number);
	}
	phrase_add_line(scanner, first, length, ++number);
	phrase_add_line(scanner, second, strlen(second), ++number);
	phrase_flush(scanner, false);
	free(scanner);
	return tally;
}

static const char line[] = "CPU#15:   gen-PMC3 ctrl:  000000010043003c";

TEST(a_line_may_be_wrapped_anywhere)
{
	for (size_t cut = 1; cut <= strlen(line); cut++) {
		struct tally tally = scan(0, line, cut, line + cut);

		EXPECT_EQ(1, tally.count) TH_LOG("wrapped at %zu", cut);
		EXPECT_EQ(0, tally.doubts);
		EXPECT_EQ(15, tally.last.cpu);
		EXPECT_EQ(3, tally.last.number[0]);
		EXPECT_EQ(0x10043003c, tally.last.value);
	}
}

TEST(it_may_lie_anywhere_in_the_window)
{
	for (size_t padding = 15800; padding < 16500; padding++) {
		struct tally tally = scan(padding, line, 30, line + 30);

		EXPECT_EQ(1, tally.count) TH_LOG("after %zu bytes", padding);
		EXPECT_EQ(0x10043003c, tally.last.value);
		EXPECT_EQ((padding + 14) / 15 + 1, tally.last.line);
	}
}

TEST(a_line_that_was_cut_is_dropped_and_spares_the_next)
{
	for (size_t cut = 0; cut < strlen(line); cut++) {
		struct tally tally = scan(0, line, cut, "CPU#6:   gen-PMC0 ctrl:  0000000000000001");

		EXPECT_EQ(1, tally.count) TH_LOG("cut at %zu", cut);
		EXPECT_EQ(6, tally.last.cpu);
	}
}

TEST(the_next_messages_stamp_is_not_the_rest_of_a_number)
{
	static const char *const next[] = {
		"Dec 26 10:00:01 box kernel: x", "6,812,1234567,-;x", "2026-03-03T10:00:01 x",
		"dd-812 [001] ..... 12.345678: x", "add a disk", "CPU#1: x",
	};
	static const char kvm[] = "unhandled rdmsr: 0x1c9";

	for (size_t i = 0; i < ARRAY_SIZE(next); i++) {
		struct tally tally = scan(0, kvm, strlen(kvm), next[i]);

		EXPECT_EQ(0x1c9, tally.last.msr) TH_LOG("before %s", next[i]);
	}
	EXPECT_EQ(0, scan(0, line, strlen(line) - 3, next[0]).count);
	EXPECT_EQ(0x1c9, scan(0, kvm, strlen(kvm) - 1, "9").last.msr);
	/* So short a line was not wrapped by a machine, and the join is a guess. */
	EXPECT_EQ(1, scan(0, kvm, strlen(kvm), "add").doubts);
}

TEST(an_equals_sign_at_a_wrap_is_kept_unless_mail_put_it_there)
{
	static const char pairs[] = "CPU#1: write: time=1.000000000 msr=0x186 source=";
	static const char words[] = "CPU#1: write: a line that was wrapped by a mai=";
	struct tally tally;

	tally = scan(0, pairs, strlen(pairs), "perf");
	EXPECT_STREQ("time=1.000000000 msr=0x186 source=perf", tally.last.text);
	tally = scan(0, words, strlen(words), "ler");
	EXPECT_STREQ("a line that was wrapped by a mailer", tally.last.text);
}

TEST_HARNESS_MAIN
