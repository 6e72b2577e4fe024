// SPDX-License-Identifier: GPL-2.0
#include "testlib.h"

TEST(shell_captures_status_and_both_streams)
{
	struct shell_result result = shell("echo out; echo err >&2; exit %d", 3);

	EXPECT_EQ(3, result.status);
	EXPECT_STREQ("out\n", result.out);
	EXPECT_STREQ("err\n", result.err);
	EXPECT_EQ(NULL, result.json);
	shell_free(&result);
}

TEST(json_is_looked_up_by_pointer)
{
	struct shell_result result = shell("echo '%s'; echo '%s'",
					   "{\"a\": [{\"k\": 1}, {\"k\": \"0xffffffffffffffff\"}]}",
					   "{\"b\": true}");
	struct json_object *array = value_at(result.json, "/a");

	EXPECT_EQ(2, length_at(result.json, "/a"));
	EXPECT_EQ(~0ULL, number_at(result.json, "/a/%d/k", 1));
	EXPECT_EQ(1, number_at(result.lines, "/1/b"));
	EXPECT_EQ(NULL, value_at(result.json, "/b"));
	EXPECT_EQ(value_at(array, "/0"), element_with(array, "k", "1"));
	shell_free(&result);
}

TEST_HARNESS_MAIN
