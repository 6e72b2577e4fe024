// SPDX-License-Identifier: GPL-2.0
#include <perfmon/pfmlib.h>

#include "core/prose.h"
#include "core/util.h"
#include "snapshot/event-tables.h"

#define ATOM	PMUDBG_CORE_ATOM
#define BIG	PMUDBG_CORE_BIG

/* Family 6. The first row that matches and that this libpfm4 has is used. */
static const struct {
	const char *table;
	u8 core_type;
	u8 models[6];
} intel_tables[] = {
	{ "core", 0, { 0x0f, 0x16, 0x17, 0x1d } },
	{ "atom", 0, { 0x1c, 0x26, 0x27, 0x35, 0x36 } },
	{ "slm", 0, { 0x37, 0x4a, 0x4c, 0x4d, 0x5a } },
	{ "glm", 0, { 0x5c, 0x5f, 0x7a } },
	{ "tmt", 0, { 0x86, 0x96, 0x9c } },
	{ "knl", 0, { 0x57 } },
	{ "knm", 0, { 0x85 } },
	{ "nhm", 0, { 0x1a, 0x1e, 0x1f } },
	{ "nhm_ex", 0, { 0x2e } },
	{ "wsm", 0, { 0x25 } },
	{ "wsm_dp", 0, { 0x2c, 0x2f } },
	{ "snb", 0, { 0x2a } },
	{ "snb_ep", 0, { 0x2d } },
	{ "ivb", 0, { 0x3a } },
	{ "ivb_ep", 0, { 0x3e } },
	{ "hsw", 0, { 0x3c, 0x45, 0x46 } },
	{ "hsw_ep", 0, { 0x3f } },
	{ "bdw", 0, { 0x3d, 0x47 } },
	{ "bdw_ep", 0, { 0x4f, 0x56 } },
	{ "skl", 0, { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 } },
	{ "skx", 0, { 0x55 } },
	{ "icl", 0, { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 } },
	{ "icx", 0, { 0x6a, 0x6c } },
	{ "spr", 0, { 0x8f, 0xcf } },
	{ "gnr", 0, { 0xad, 0xae } },
	{ "adl_grt", ATOM, { 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xbe } },
	{ "adl_glc", BIG, { 0x97, 0x9a, 0xb7, 0xba, 0xbf } },
	/* The same core, for a libpfm4 that is older than Alder Lake's tables. */
	{ "spr", BIG, { 0x97, 0x9a, 0xb7, 0xba, 0xbf } },
};

/* The first row whose family matches and whose last model is not below the CPU's. */
static const struct {
	const char *table;
	u8 family, last_model;
} amd_tables[] = {
	{ "amd64_k8_revg", 0x0f, 0xff },
	{ "amd64_fam10h_istanbul", 0x10, 0xff },
	{ "amd64_fam11h_turion", 0x11, 0xff },
	{ "amd64_fam12h_llano", 0x12, 0xff },
	{ "amd64_fam14h_bobcat", 0x14, 0xff },
	{ "amd64_fam15h_interlagos", 0x15, 0xff },
	{ "amd64_fam16h", 0x16, 0xff },
	{ "amd64_fam17h_zen1", 0x17, 0x2f },
	{ "amd64_fam17h_zen2", 0x17, 0xff },
	{ "amd64_fam17h_zen1", 0x18, 0xff },
	{ "amd64_fam19h_zen3", 0x19, 0x0f },
	{ "amd64_fam19h_zen4", 0x19, 0x1f },
	{ "amd64_fam19h_zen3", 0x19, 0x5f },
	{ "amd64_fam19h_zen4", 0x19, 0xff },
	{ "amd64_fam1ah_zen5", 0x1a, 0xff },
};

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
	u32 core_type = pmudbg_core_type(pmu) == ATOM || pmu->model == 0xbe ? ATOM : BIG;

	if (pmudbg_is_amd(pmu)) {
		for (size_t i = 0; i < ARRAY_SIZE(amd_tables); i++)
			if (pmu->family == amd_tables[i].family && pmu->model <= amd_tables[i].last_model)
				return open_table(amd_tables[i].table, table);
	} else if (pmu->kind == PMUDBG_PMU_INTEL && pmu->family == 6 && pmu->model) {
		for (size_t i = 0; i < ARRAY_SIZE(intel_tables); i++)
			if (memchr(intel_tables[i].models, pmu->model, sizeof(intel_tables[i].models)) &&
			    (!intel_tables[i].core_type || intel_tables[i].core_type == core_type) &&
			    open_table(intel_tables[i].table, table))
				return true;
	}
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
