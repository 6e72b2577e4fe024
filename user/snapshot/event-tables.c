// SPDX-License-Identifier: GPL-2.0
#include <perfmon/pfmlib.h>

#include "core/prose.h"
#include "core/util.h"
#include "lib/model.h"
#include "snapshot/event-tables.h"

static bool open_table(const char *name, pfm_pmu_info_t *table)
{
	/*
	 * A saved dump comes from another CPU, and a hybrid one has two tables. The
	 * "perf" table is not wanted, and starts by listing every tracepoint.
	 */
	if (setenv("LIBPFM_ENCODE_INACTIVE", "1", 1) || setenv("LIBPFM_DISABLED_PMUS", "perf", 1) ||
	    pfm_initialize() != PFM_SUCCESS)
		return false;

	/* A newer library has more tables than its header did. */
	for (int id = 0; id < 2 * PFM_PMU_MAX; id++) {
		*table = (pfm_pmu_info_t){ .size = sizeof(*table) };
		if (pfm_get_pmu_info(id, table) == PFM_SUCCESS && !strcmp(table->name, name))
			return true;
	}
	return false;
}

static bool find_table(const struct pmudbg_pmu_info *pmu, pfm_pmu_info_t *table)
{
	const struct pmudbg_model *model = pmudbg_model(pmu);
	const char *const *names;

	if (!model)
		return false;

	names = model->pfm[pmudbg_core_class(pmu)];
	for (size_t i = 0; i < ARRAY_SIZE(model->pfm[0]) && names[i]; i++)
		if (open_table(names[i], table))
			return true;
	return false;
}

struct search {
	const char *table;
	u64 config, mask;
	char *exact;		/* implies the selector's own qualifiers */
	char *plain;		/* implies none */
};

/* A table's codes leave out what a name implies, so have the library encode it. Takes @name. */
static void try_name(struct search *search, char *name)
{
	char *full = xasprintf("%s::%s", search->table, name);
	uint64_t codes[4] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = ARRAY_SIZE(codes), .size = sizeof(arg) };
	char **found = NULL;

	/* A second code goes in another register, which the selector says nothing about. */
	if (pfm_get_os_event_encoding(full, PFM_PLM3, PFM_OS_NONE, &arg) == PFM_SUCCESS &&
	    arg.count == 1) {
		if ((codes[0] & search->mask) == search->config)
			found = &search->exact;
		else if ((codes[0] & search->mask) == (search->config & ~SELECTOR_QUALIFIERS))
			found = &search->plain;
	}
	if (found && !*found)
		*found = name;
	else
		free(name);
	free(full);
}

static void try_event(struct search *search, const pfm_event_info_t *event)
{
	u64 umask = (search->config & SELECTOR_UMASK) >> 8, left = umask;
	char *combined = xstrdup(event->name);

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &attr) != PFM_SUCCESS ||
		    attr.type != PFM_ATTR_UMASK || attr.equiv)
			continue;
		if ((attr.code & 0xff) == umask) {
			try_name(search, xasprintf("%s:%s", event->name, attr.name));
		} else if (hweight64(attr.code) == 1 && attr.code & left) {
			list_append(&combined, ":", attr.name);
			left &= ~attr.code;
		}
	}
	/* An event with no unit masks, or a sum of them. */
	try_name(search, combined);
}

char *event_table_search(const struct pmudbg_pmu_info *pmu, u64 config)
{
	struct search search = {
		.config = config,
		.mask = selector_event_bits(pmu),
	};
	pfm_pmu_info_t table;

	if (!find_table(pmu, &table))
		return NULL;

	search.table = table.name;
	for (int i = table.first_event; i != -1 && !search.exact; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (pfm_get_event_info(i, PFM_OS_NONE, &event) == PFM_SUCCESS && !event.equiv &&
		    (event.code & SELECTOR_EVENT) == (config & SELECTOR_EVENT))
			try_event(&search, &event);
	}
	if (search.exact)
		free(search.plain);
	return search.exact ?: search.plain;
}
