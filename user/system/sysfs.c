// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <sched.h>
#include <stdint.h>

#include "system/sysfs.h"

/* A dot marks ".", "..", and an alias's attributes such as "energy-pkg.scale". */
static int is_entry(const struct dirent *file)
{
	return !strchr(file->d_name, '.');
}

/* A PMU may have a dot in its name, as in "i915_0000_03_00.0". */
static int is_visible(const struct dirent *file)
{
	return file->d_name[0] != '.';
}

static void read_table(struct sysfs_table *table, const char *pmu, const char *subdir)
{
	char *dir = xasprintf(SYSFS_PMU_DIR "/%s/%s", pmu, subdir);
	struct dirent **files = NULL;
	int count = scandir(dir, &files, is_entry, versionsort);

	for (int i = 0; i < count; i++) {
		char *text = read_first_line("%s/%s", dir, files[i]->d_name);

		if (text)
			*array_push(table->entries, table->count) =
				(struct sysfs_entry){ xstrdup(files[i]->d_name), text };
		free(files[i]);
	}
	free(files);
	free(dir);
}

static void free_table(struct sysfs_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		free(table->entries[i].name);
		free(table->entries[i].text);
	}
	free(table->entries);
}

const char *sysfs_table_find(const struct sysfs_table *table, const char *name)
{
	for (size_t i = 0; i < table->count; i++)
		if (!strcasecmp(table->entries[i].name, name))
			return table->entries[i].text;
	return NULL;
}

static bool read_cpus(struct cpulist *cpus, const char *pmu, const char *file)
{
	char *path = xasprintf(SYSFS_PMU_DIR "/%s/%s", pmu, file);
	bool found = cpulist_read(cpus, path);

	free(path);
	return found;
}

static bool read_type(u32 *type, const char *pmu)
{
	char *text = read_first_line(SYSFS_PMU_DIR "/%s/type", pmu);
	u64 value = 0;
	bool ok = text && parse_u64(text, &value) && value <= UINT32_MAX;

	free(text);
	*type = (u32)value;
	return ok;
}

static void add_pmu(struct sysfs_pmus *list, const char *name, enum sysfs_scope scope,
		    const struct cpulist *online)
{
	struct sysfs_pmu pmu = {};
	bool hybrid = read_cpus(&pmu.cpus, name, "cpus");

	pmu.core = hybrid || !strcmp(name, "cpu");
	if (scope == SYSFS_CORE_PMUS && !pmu.core)
		return;
	/* A PMU goes away with its driver, at any time. */
	if (!read_type(&pmu.type, name))
		return;

	pmu.shared = !pmu.core && read_cpus(&pmu.cpus, name, "cpumask");
	if (!hybrid && !pmu.shared)
		pmu.cpus = *online;
	for (size_t i = 0; i < ARRAY_SIZE(online->bits); i++)
		pmu.cpus.bits[i] &= online->bits[i];

	pmu.name = xstrdup(name);
	read_table(&pmu.formats, name, "format");
	read_table(&pmu.aliases, name, "events");
	read_table(&pmu.caps, name, "caps");
	*array_push(list->pmus, list->count) = pmu;
}

int sysfs_pmus_read(struct sysfs_pmus *list, enum sysfs_scope scope)
{
	struct cpulist online;
	struct dirent **files;
	int count;

	*list = (struct sysfs_pmus){};
	if (!cpulist_read(&online, CPULIST_ONLINE))
		return fail("cannot read %s; mount sysfs on /sys", CPULIST_ONLINE);

	count = scandir(SYSFS_PMU_DIR, &files, is_visible, versionsort);
	/* A kernel without perf events has no such directory, and no PMU to list. */
	if (count < 0)
		return errno == ENOENT ? 0 : fail("cannot list %s: %s", SYSFS_PMU_DIR, strerror(errno));

	for (int i = 0; i < count; i++) {
		add_pmu(list, files[i]->d_name, scope, &online);
		free(files[i]);
	}
	free(files);
	return 0;
}

void sysfs_pmus_free(struct sysfs_pmus *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->pmus[i].name);
		free_table(&list->pmus[i].formats);
		free_table(&list->pmus[i].aliases);
		free_table(&list->pmus[i].caps);
	}
	free(list->pmus);
	*list = (struct sysfs_pmus){};
}

const struct sysfs_pmu *sysfs_pmus_find(const struct sysfs_pmus *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcasecmp(list->pmus[i].name, name))
			return &list->pmus[i];
	return NULL;
}

int sysfs_pmu_usable_cpu(const struct sysfs_pmu *pmu)
{
	struct cpulist allowed = {};

	sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed);
	cpulist_for_each(cpu, &pmu->cpus)
		if (cpulist_has(&allowed, cpu))
			return cpu;
	return -1;
}
