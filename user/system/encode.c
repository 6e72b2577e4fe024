// SPDX-License-Identifier: GPL-2.0
/* Places an event's terms in a perf_event_attr, as the PMU's format says. */
#include "system/sysfs.h"

/* Every PMU takes these, whatever its format lists. */
static const struct sysfs_table whole_words = {
	(struct sysfs_entry[]){
		{ "config", "config:0-63" },
		{ "config1", "config1:0-63" },
		{ "config2", "config2:0-63" },
	}, 3
};

/* The word of @attr that a format like "config:0-7,32-35" names, and its bits; or NULL. */
static u64 *parse_format(const char *format, struct perf_event_attr *attr, u64 *mask)
{
	u64 *const words[] = { &attr->config, &attr->config1, &attr->config2 };
	size_t length = strcspn(format, ":");
	struct cpulist bits = {};

	if (!format[length] || cpulist_parse(&bits, format + length + 1) ||
	    cpulist_next(&bits, 64) >= 0)
		return NULL;
	*mask = bits.bits[0];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		const char *name = whole_words.entries[i].name;

		if (strlen(name) == length && !strncmp(name, format, length))
			return words[i];
	}
	return NULL;
}

static char *set_term(const struct sysfs_pmu *pmu, const char *name, const char *text,
		      struct perf_event_attr *attr)
{
	const char *format = sysfs_table_find(&pmu->formats, name) ?:
			     sysfs_table_find(&whole_words, name);
	u64 value = 1, mask, *word;

	if (!format)
		return xasprintf("%s has no %s '%s'; see %s/%s/%s", pmu->name,
				 text ? "term" : "event or term", name, SYSFS_PMU_DIR, pmu->name,
				 text ? "format" : "events");
	word = parse_format(format, attr, &mask);
	if (!word)
		return xasprintf("%s puts '%s' in '%s', which pmudbg cannot set",
				 pmu->name, name, format);
	if (text && !parse_u64(text, &value))
		return xasprintf("'%s' takes a decimal or 0x number, not '%s'", name, text);
	if (hweight64(mask) < 64 && value >> hweight64(mask))
		return xasprintf("%s=%s is too large; the most that %s takes is 0x%llx",
				 name, text, pmu->name, BIT_ULL(hweight64(mask)) - 1);

	*word &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*word |= mask & -mask;
	return NULL;
}

/* Cuts the next "name" or "name=value" from *@list. *@value is NULL for the first form. */
static char *next_term(char **list, char **value)
{
	*value = strsep(list, ",");
	return strsep(value, "=");
}

static char *copy_without_blanks(const char *text)
{
	char *copy = xstrdup(text), *end = copy;

	for (; *text; text++)
		if (*text != ' ' && *text != '\t')
			*end++ = *text;
	*end = '\0';
	return copy;
}

static char *set_alias(const struct sysfs_pmu *pmu, const char *terms, struct perf_event_attr *attr)
{
	char *copy = copy_without_blanks(terms), *rest = copy, *error = NULL, *value;

	while (rest && !error) {
		const char *name = next_term(&rest, &value);

		/* "?" leaves the value to a later term. */
		if (*name && !(value && !strcmp(value, "?")))
			error = set_term(pmu, name, value, attr);
	}
	free(copy);
	return error;
}

char *sysfs_pmu_encode(const struct sysfs_pmu *pmu, const char *terms, struct perf_event_attr *attr)
{
	char *copy = copy_without_blanks(terms), *rest = copy, *error = NULL, *value;

	attr->type = pmu->type;
	while (rest && !error) {
		const char *name = next_term(&rest, &value);
		const char *alias = value ? NULL : sysfs_table_find(&pmu->aliases, name);

		if (alias)
			error = set_alias(pmu, alias, attr);
		else if (*name || value)
			error = set_term(pmu, name, value, attr);
	}
	free(copy);
	return error;
}

bool sysfs_pmu_encodes(const struct sysfs_pmu *pmu, const char *terms, struct perf_event_attr *attr)
{
	char *error = sysfs_pmu_encode(pmu, terms, attr);
	bool ok = !error;

	free(error);
	return ok;
}

u64 sysfs_pmu_generic_config(const struct sysfs_pmu *pmu, u64 config)
{
	/*
	 * Kernels from before hybrid CPUs refuse a type here. On a hybrid machine even the
	 * first PMU is named, or a CPU of another type would stand in for it.
	 */
	if (!strcmp(pmu->name, "cpu"))
		return config;
	return config | (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
}

/* Zen 3's branch sampling works with this event alone. */
const char *sysfs_pmu_branch_event(const struct sysfs_pmu *pmu, struct perf_event_attr *attr)
{
	static const char name[] = "branch-brs";
	struct perf_event_attr brs = {};

	if (!sysfs_pmu_encodes(pmu, name, &brs))
		return NULL;
	attr->type = brs.type;
	attr->config = brs.config;
	return name;
}
