// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "core/prose.h"
#include "core/util.h"
#include "input/models.h"

#define COUNTERS(_version, general, fixed, width) \
	.version = _version, .general_mask = general, .general_width = width, \
	.fixed_mask = fixed, .fixed_width = (fixed) ? width : 0
#define INTEL(...)	.vendor = PMUDBG_VENDOR_INTEL, .kind = PMUDBG_PMU_INTEL, .family = 6, \
			COUNTERS(__VA_ARGS__)
#define AMD(id, _family, _kind, ...) \
	.vendor = id, .family = _family, .kind = PMUDBG_PMU_AMD_##_kind, \
	COUNTERS(__VA_ARGS__, 0, 48)
#define LBR(kind, depth, map) \
	.lbr_kind = PMUDBG_LBR_##kind, .lbr_depth = depth, .lbr_map = PMUDBG_LBR_MAP_##map
#define HYBRID		.flags = PMUDBG_PMU_F_HYBRID

/*
 * The first model number stands for the name. AMD's count in blocks of 16, and
 * a family's last row takes the blocks that no row lists. The counters are
 * those of a core with SMT off.
 */
static const struct known_model {
	const char *name;
	u8 numbers[6];
	struct pmudbg_pmu_info pmu;
} models[] = {
	{ "pentium3", { 0x08, 0x07, 0x0a, 0x0b }, { INTEL(0, 0x3, 0, 40) } },
	{ "core2", { 0x17, 0x0f, 0x16, 0x1d }, { INTEL(2, 0x3, 0x7, 40), LBR(LEGACY, 4, NONE) } },
	{ "nehalem", { 0x1a, 0x1e, 0x1f, 0x2e }, { INTEL(3, 0xf, 0x7, 48), LBR(LEGACY, 16, NHM) } },
	{ "westmere", { 0x2c, 0x25, 0x2f }, { INTEL(3, 0xf, 0x7, 48), LBR(LEGACY, 16, NHM) } },
	{ "sandybridge", { 0x2a, 0x2d }, { INTEL(3, 0xff, 0x7, 48), LBR(LEGACY, 16, SNB) } },
	{ "ivybridge", { 0x3a, 0x3e }, { INTEL(3, 0xff, 0x7, 48), LBR(LEGACY, 16, SNB) } },
	{ "haswell", { 0x3c, 0x3f, 0x45, 0x46 },
	  { INTEL(3, 0xff, 0x7, 48), LBR(LEGACY, 16, HSW) } },
	{ "broadwell", { 0x3d, 0x47, 0x4f, 0x56 },
	  { INTEL(3, 0xff, 0x7, 48), LBR(LEGACY, 16, HSW) } },
	{ "skylake", { 0x5e, 0x4e, 0x8e, 0x9e, 0xa5, 0xa6 },
	  { INTEL(4, 0xff, 0x7, 48), LBR(LEGACY, 32, HSW) } },
	{ "skylake-x", { 0x55 }, { INTEL(4, 0xff, 0x7, 48), LBR(LEGACY, 32, HSW) } },
	{ "icelake", { 0x7e, 0x7d, 0xa7 }, { INTEL(5, 0xff, 0xf, 48), LBR(LEGACY, 32, HSW) } },
	{ "icelake-x", { 0x6a, 0x6c }, { INTEL(5, 0xff, 0xf, 48), LBR(LEGACY, 32, HSW) } },
	{ "tigerlake", { 0x8c, 0x8d }, { INTEL(5, 0xff, 0xf, 48), LBR(LEGACY, 32, HSW) } },
	{ "sapphirerapids", { 0x8f, 0xcf }, { INTEL(5, 0xff, 0xf, 48), LBR(ARCH, 32, ARCH) } },
	{ "graniterapids", { 0xad, 0xae }, { INTEL(5, 0xff, 0xf, 48), LBR(ARCH, 32, ARCH) } },
	{ "alderlake", { 0x97, 0x9a }, { INTEL(5, 0xff, 0xf, 48), LBR(ARCH, 32, ARCH), HYBRID } },
	{ "raptorlake", { 0xb7, 0xba, 0xbf },
	  { INTEL(5, 0xff, 0xf, 48), LBR(ARCH, 32, ARCH), HYBRID } },
	{ "meteorlake", { 0xaa, 0xac, 0xb5 },
	  { INTEL(5, 0xff, 0xf, 48), LBR(ARCH, 32, ARCH), HYBRID } },
	{ "lunarlake", { 0xbd }, { INTEL(6, 0x3ff, 0xf, 48), LBR(ARCH, 32, ARCH), HYBRID } },
	{ "arrowlake", { 0xc6, 0xc5 }, { INTEL(6, 0x3ff, 0xf, 48), LBR(ARCH, 32, ARCH), HYBRID } },

	{ "atom", { 0x1c, 0x26, 0x27, 0x35, 0x36 },
	  { INTEL(3, 0x3, 0x7, 40), LBR(LEGACY, 8, NONE) } },
	{ "silvermont", { 0x37, 0x4a, 0x4c, 0x4d, 0x5a },
	  { INTEL(3, 0x3, 0x7, 40), LBR(LEGACY, 8, NHM) } },
	{ "knightslanding", { 0x57, 0x85 }, { INTEL(3, 0x3, 0x7, 40), LBR(LEGACY, 8, SNB) } },
	{ "goldmont", { 0x5c, 0x5f, 0x7a }, { INTEL(4, 0xf, 0x7, 48), LBR(LEGACY, 32, HSW) } },
	{ "tremont", { 0x86, 0x96, 0x9c }, { INTEL(5, 0xf, 0x7, 48), LBR(LEGACY, 32, HSW) } },
	{ "gracemont", { 0xbe }, { INTEL(5, 0x3f, 0x7, 48), LBR(ARCH, 32, ARCH) } },
	{ "alderlake-n", { 0xbe }, { INTEL(5, 0x3f, 0x7, 48), LBR(ARCH, 32, ARCH) } },
	{ "crestmont", { 0xaf, 0xb6 }, { INTEL(5, 0xff, 0x7, 48), LBR(ARCH, 32, ARCH) } },

	{ "k8", { 0x43 }, { AMD(PMUDBG_VENDOR_AMD, 0xf, LEGACY, 0, 0xf) } },
	{ "k10", { 0x04 }, { AMD(PMUDBG_VENDOR_AMD, 0x10, LEGACY, 0, 0xf) } },
	{ "bulldozer", { 0x01 }, { AMD(PMUDBG_VENDOR_AMD, 0x15, CORE, 0, 0x3f) } },
	{ "jaguar", { 0x00 }, { AMD(PMUDBG_VENDOR_AMD, 0x16, LEGACY, 0, 0xf) } },
	{ "zen1", { 0x01, 0x10, 0x20 }, { AMD(PMUDBG_VENDOR_AMD, 0x17, CORE, 0, 0x3f) } },
	{ "zen2", { 0x31 }, { AMD(PMUDBG_VENDOR_AMD, 0x17, CORE, 0, 0x3f) } },
	{ "zen3", { 0x01, 0x20, 0x30, 0x40, 0x50 }, { AMD(PMUDBG_VENDOR_AMD, 0x19, CORE, 0, 0x3f) } },
	{ "zen4", { 0x11 }, { AMD(PMUDBG_VENDOR_AMD, 0x19, V2, 2, 0x3f), LBR(AMD_V2, 16, AMD) } },
	{ "zen5", { 0x02 }, { AMD(PMUDBG_VENDOR_AMD, 0x1a, V2, 2, 0x3f), LBR(AMD_V2, 16, AMD) } },
	{ "hygon", { 0x00 }, { AMD(PMUDBG_VENDOR_HYGON, 0x18, CORE, 0, 0x3f) } },
	{ "zhaoxin", { 0x3b, 0x1b, 0x5b, 0x6b },
	  { .vendor = PMUDBG_VENDOR_ZHAOXIN, .kind = PMUDBG_PMU_ZHAOXIN, .family = 7,
	    COUNTERS(2, 0xf, 0x7, 48) } },
};

#define for_each_model(known) \
	for (const struct known_model *known = models; known < models + ARRAY_SIZE(models); known++)

static bool choose(const struct known_model *known, u32 number, struct cpu_model *model)
{
	*model = (struct cpu_model){ known->name, known->pmu };
	model->pmu.model = number;
	return true;
}

/* The length of @name at the start of @text, or 0. Case, spaces and dashes do not count. */
static size_t name_length(const char *text, const char *name)
{
	size_t length = 0;

	for (; *name; name++) {
		if (*name == '-')
			continue;
		length += strspn(text + length, " -_");
		if (tolower((u8)text[length++]) != *name)
			return 0;
	}
	return length;
}

static bool model_by_name(const char *name, struct cpu_model *model)
{
	for_each_model(known) {
		size_t length = name_length(name, known->name);

		if (length && !name[length])
			return choose(known, known->numbers[0], model);
	}
	return false;
}

bool model_by_banner(const char *banner, struct cpu_model *model)
{
	for (const char *item = banner; item && *item; item = strchr(item + 1, ','))
		for_each_model(known)
			if (name_length(item + (*item == ','), known->name))
				return choose(known, known->numbers[0], model);
	return false;
}

bool model_by_number(u64 family, u64 number, struct cpu_model *model)
{
	const struct known_model *last = NULL;

	for_each_model(known) {
		int shift = pmudbg_is_amd(&known->pmu) ? 4 : 0;

		if (known->pmu.family != family || number > 0xff)
			continue;
		for (size_t i = 0; i < sizeof(known->numbers) && known->numbers[i]; i++)
			if ((u64)known->numbers[i] >> shift == number >> shift)
				return choose(known, number, model);
		if (shift)
			last = known;
	}
	return last && choose(last, number, model);
}

/* perf's spelling: a decimal family and a hexadecimal model, as in GenuineIntel-6-55-4. */
static bool model_by_cpuid(const char *text, struct cpu_model *model)
{
	const char *dash = strchr(text, '-');
	u64 family, number;
	char *end;

	family = strtoull(dash && !isdigit((u8)*text) ? dash + 1 : text, &end, 0);
	if (*end != '-' || !isxdigit((u8)end[1]))
		return false;
	number = strtoull(end + 1, &end, 16);
	return (!*end || *end == '-') && model_by_number(family, number, model);
}

int model_option(const char *text, struct cpu_model *model)
{
	char *names = NULL;

	if (model_by_name(text, model) || model_by_cpuid(text, model))
		return 0;
	for_each_model(known)
		list_append(&names, ", ", known->name);
	notice("unknown CPU model '%s'; give FAMILY-MODEL, as in 6-55, or one of: %s", text, names);
	free(names);
	return -1;
}
