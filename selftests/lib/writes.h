/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of trace and catch share. Include it after testlib.h. */
#ifndef SELFTESTS_WRITES_H
#define SELFTESTS_WRITES_H

#define CULPRIT		"/sys/module/culprit/parameters"

#define NEED_CULPRIT() do {								\
	NEED_MODEL();									\
	SKIP_UNLESS(!access("/culprit.ko", F_OK), "needs the VM's culprit.ko");		\
} while (0)

static inline bool on_amd(void)
{
	return __builtin_cpu_is("amd");
}

/* The addresses of general counter @index, from the SDM and the APM. */
static inline u32 selector_msr(int index)
{
	return on_amd() ? 0xc0010200 + 2 * index : 0x186U + index;
}

static inline u32 count_msr(int index)
{
	return on_amd() ? 0xc0010201 + 2 * index : 0xc1U + index;
}

static inline u32 global_msr(void)
{
	return on_amd() ? 0xc0000301 : 0x38f;
}

static inline struct json_object *last_of(struct json_object *array)
{
	size_t count = json_object_array_length(array);

	return count ? json_object_array_get_idx(array, count - 1) : NULL;
}

/* The first number that a command left in the file @path. */
static inline u64 number_in(const char *path)
{
	return strtoull(shell("cat %s", path).out, NULL, 0);
}

static inline bool has(const char *text, const char *part)
{
	return strstr(text, part);
}

#endif /* SELFTESTS_WRITES_H */
