// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing a CPU's files takes many times as long as all the rest of a dump. So a
 * text search finds the few objects that may be the event, and json-c parses
 * those. If that finds nothing, json-c parses each file that the search may have
 * misread, and has the last word.
 */
#include <cpuid.h>
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <json-c/json.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/util.h"
#include "snapshot/event-files.h"
#include "snapshot/event-map.h"
#include "snapshot/event-tables.h"

/* The largest in Linux 7.3 has half a megabyte. */
#define MAX_FILE_SIZE	(16 << 20)

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define FIXED_COUNTER	"Fixed counter"
#define PEBS_ONLY	2
#define BLOCK		256

/* Where an event code stands in a file. */
struct mark {
	const char *place;
	u64 code;
};

struct event_file {
	char *path;
	const char *start, *end;	/* its text; NULL once it is parsed, or found damaged */
	bool marked, regular;
	struct mark *marks;
	size_t nr_marks;
	struct listed_event *events;	/* once it is parsed */
	size_t nr_events;
};

struct event_folder {
	const char *path;
	bool amd;
	struct event_file *files;
	size_t nr_files;
};

/* How well an event answers a query. Each counts for more than all those before it. */
enum {
	RANK_MATCH	= BIT(0),
	RANK_CURRENT	= BIT(1),	/* it is not deprecated */
	RANK_EXTRA	= BIT(2),	/* it accounts for the extra register */
	RANK_QUALIFIERS	= BIT(3),	/* and for cmask, inv, any and edge */
	RANK_PERFECT	= BIT(4) - 1,
};

struct query {
	enum pmudbg_core_class core_class;
	const char *name;		/* or else the encoding */
	u64 config, extra;
	bool seen;			/* the files have such an event, if only for other cores */
	int rank;			/* of @best; 0 while there is none */
	struct listed_event best;
};

static const char *const core_pmus[PMUDBG_CLASSES] = {
	[PMUDBG_CLASS_MAIN]	 = "cpu_core",
	[PMUDBG_CLASS_ATOM]	 = "cpu_atom",
	[PMUDBG_CLASS_LOW_POWER] = "cpu_lowpower",
};

/* The files give these to a fixed counter, but perf lets any counter count them. */
static const struct {
	const char *name;
	u64 config;
} perf_encodings[] = {
	{ "INST_RETIRED.ANY", 0xc0 },
	{ "CPU_CLK_UNHALTED.THREAD", INTEL_CYCLES },
	{ "CPU_CLK_UNHALTED.CORE", INTEL_CYCLES },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", INTEL_CYCLES | BIT(21) },
	{ "CPU_CLK_UNHALTED.REF", 0x300 },
};

static u64 event_code(u64 config)
{
	return (config & SELECTOR_EVENT) | (config & SELECTOR_AMD_EVENT_HIGH) >> 24;
}

static u64 unit_mask(u64 config)
{
	return (config & SELECTOR_UMASK) >> 8 | (config & SELECTOR_UMASK2) >> 32;
}

static const char *get_text(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

/* The first number of a list such as "0xB7, 0xBB". A member that is left out is 0. */
static bool get_number(struct json_object *object, const char *key, u64 limit, u64 *number)
{
	const char *text = get_text(object, key) ?: "0";
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 0);
	return isdigit((u8)*text) && !errno && (!*end || *end == ',') && *number <= limit;
}

static bool get_config(struct json_object *object, bool amd, u64 *config)
{
	static const struct {
		const char *key;
		unsigned int shift, limit;
	} qualifiers[] = {
		{ "EdgeDetect", 18, 1 }, { "AnyThread", 21, 1 }, { "Invert", 23, 1 },
		{ "CounterMask", 24, 0xff },
	};
	u64 code, umask, value;

	if (!get_number(object, "EventCode", amd ? 0xfff : 0xff, &code) ||
	    !get_number(object, "UMask", amd ? 0xff : 0xffff, &umask))
		return false;

	*config = (code & 0xff) | (code >> 8) << 32 | (umask & 0xff) << 8 | (umask >> 8) << 40;
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		if (!get_number(object, qualifiers[i].key, qualifiers[i].limit, &value))
			return false;
		*config |= value << qualifiers[i].shift;
	}
	return true;
}

/* Older files number the fixed counters from 1, but the unit mask always tells. */
static void set_fixed_counter(struct listed_event *event)
{
	u64 number;

	for (size_t i = 0; i < ARRAY_SIZE(perf_encodings); i++)
		if (!strcasecmp(event->name, perf_encodings[i].name))
			event->config = perf_encodings[i].config;

	number = unit_mask(event->config);
	if (!event_code(event->config) && number && number <= PMUDBG_MAX_FIXED)
		event->counters = BIT_ULL(PMUDBG_SLOT_FIXED + number - 1);
}

static void set_counters(struct listed_event *event, const char *list)
{
	char *end;

	if (!strncasecmp(list, FIXED_COUNTER, strlen(FIXED_COUNTER))) {
		set_fixed_counter(event);
		return;
	}
	for (; isdigit((u8)*list); list = end + strspn(end, ", ")) {
		unsigned long index = strtoul(list, &end, 10);

		if (index < PMUDBG_MAX_GENERAL)
			event->counters |= BIT_ULL(index);
	}
}

static u32 classes_of(const char *unit)
{
	if (!unit || !strcmp(unit, "cpu"))
		return BIT(PMUDBG_CLASSES) - 1;
	for (unsigned int i = 0; i < PMUDBG_CLASSES; i++)
		if (!strcmp(unit, core_pmus[i]))
			return BIT(i);
	return 0;
}

static bool is_name(const char *name)
{
	size_t length = 0;

	while (name[length] > ' ' && name[length] <= '~')
		length++;
	return length && length < EVENT_NAME_SIZE && !name[length];
}

/* False if @object is damaged. A metric or an uncore event is for no class of core. */
static bool read_event(struct json_object *object, bool amd, struct listed_event *event)
{
	const char *name = get_text(object, "EventName");
	u64 msr, pebs, deprecated;

	*event = (struct listed_event){ .classes = name ? classes_of(get_text(object, "Unit")) : 0 };
	if (!event->classes)
		return json_object_is_type(object, json_type_object);

	if (!is_name(name) || !get_config(object, amd, &event->config) ||
	    !get_number(object, "MSRIndex", UINT32_MAX, &msr) ||
	    !get_number(object, "MSRValue", UINT64_MAX, &event->extra_value) ||
	    !get_number(object, "PEBS", PEBS_ONLY, &pebs) ||
	    !get_number(object, "Deprecated", 1, &deprecated))
		return false;

	snprintf(event->name, sizeof(event->name), "%s", name);
	event->extra_msr = msr;
	event->precise_only = pebs == PEBS_ONLY;
	event->deprecated = deprecated;
	set_counters(event, get_text(object, "Counter") ?: "");
	return true;
}

static void forget_text(struct event_file *file)
{
	free(file->marks);
	file->marks = NULL;
	file->nr_marks = 0;
	file->start = NULL;
	file->end = NULL;
}

static void drop_file(struct event_file *file, const char *problem)
{
	notice("%s: %s, so its events have no names; copy it again from a kernel's source",
	       file->path, problem);
	forget_text(file);
	file->nr_events = 0;
}

/* The first value in the text from @start. @used may be NULL. */
static struct json_object *parse_value(const char *start, const char *end, size_t *used)
{
	struct json_tokener *tokener = must(json_tokener_new());
	struct json_object *value = json_tokener_parse_ex(tokener, start, (int)(end - start));

	if (used)
		*used = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	return value;
}

static void parse_file(struct event_file *file, bool amd)
{
	size_t used;
	struct json_object *list = parse_value(file->start, file->end, &used);

	if (!json_object_is_type(list, json_type_array) || file->start + used != file->end) {
		drop_file(file, "it is not valid JSON");
		goto out;
	}
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct listed_event event;

		if (!read_event(json_object_array_get_idx(list, i), amd, &event)) {
			drop_file(file, "an entry has a bad name or number");
			goto out;
		}
		if (event.classes)
			*array_push(file->events, file->nr_events) = event;
	}
	forget_text(file);
out:
	json_object_put(list);
}

/*
 * The text of the first string that follows @key, which has its quotes. Going by
 * the colons is four times as fast as memmem(). A file's text ends in a bracket,
 * so strtoull() and the like stop within it.
 */
static inline const char *search_value(const char *start, const char *end, const char *key)
{
	size_t length = strlen(key);

	for (const char *colon = start; (colon = memchr(colon, ':', end - colon)); colon++) {
		const char *quote;

		if ((size_t)(colon - start) < length || memcmp(colon - length, key, length))
			continue;
		quote = memchr(colon, '"', end - colon);
		return quote ? quote + 1 : NULL;
	}
	return NULL;
}

static void mark_codes(struct event_file *file)
{
	const char *place = file->start;

	file->marked = true;
	while ((place = search_value(place, file->end, "\"EventCode\"")))
		*array_push(file->marks, file->nr_marks) =
			(struct mark){ place, strtoull(place, NULL, 0) };
}

/* Returns what is wrong with the text, or NULL. Most damage shows at one of its ends. */
static const char *take_text(struct event_file *file, const char *start, size_t size)
{
	const char *end = start + size;

	if (size >= strlen(BYTE_ORDER_MARK) && !memcmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		start += strlen(BYTE_ORDER_MARK);
	while (start < end && isspace((u8)*start))
		start++;
	while (start < end && isspace((u8)end[-1]))
		end--;
	if (start == end || *start != '[')
		return "it is not a JSON list";
	if (end[-1] != ']')
		return "it is cut short";

	file->start = start;
	file->end = end;
	return NULL;
}

static const char *map_file(struct event_file *file, int fd)
{
	struct stat status;
	void *text;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return "it is not a file";
	if (!status.st_size)
		return "it is empty";
	if (status.st_size > MAX_FILE_SIZE)
		return "it is larger than 16 MiB";

	text = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (text == MAP_FAILED)
		return strerror(errno);
	return take_text(file, text, status.st_size);
}

static void open_file(struct event_file *file)
{
	int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *problem;

	if (fd < 0) {
		drop_file(file, strerror(errno));
		return;
	}
	problem = map_file(file, fd);
	if (problem)
		drop_file(file, problem);
	close(fd);
}

/* Metrics and the uncore's events are most of the bytes, and have files of their own. */
static int may_hold_core_events(const struct dirent *entry)
{
	static const char *const others[] = { "uncore-*", "*metric*", "counter.json" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!fnmatch(others[i], entry->d_name, 0))
			return 0;
	return !fnmatch("*.json", entry->d_name, FNM_PERIOD);
}

static int larger_first(const void *left, const void *right)
{
	const struct event_file *a = left, *b = right;

	return compare_numbers(b->end - b->start, a->end - a->start) ?: strcmp(a->path, b->path);
}

static void open_folder(struct event_folder *folder)
{
	struct dirent **entries;
	int count = scandir(folder->path, &entries, may_hold_core_events, alphasort);

	if (count < 0) {
		notice("%s: %s, so its events have no names; copy it again from a kernel's source",
		       folder->path, strerror(errno));
		return;
	}
	for (int i = 0; i < count; i++) {
		struct event_file *file = array_push(folder->files, folder->nr_files);

		file->path = xasprintf("%s/%s", folder->path, entries[i]->d_name);
		open_file(file);
		free(entries[i]);
	}
	free(entries);
	/* A search ends at the first perfect match, which is most likely in a large file. */
	if (count)
		qsort(folder->files, folder->nr_files, sizeof(*folder->files), larger_first);
}

static struct event_folder *find_folder(const struct pmudbg_pmu_info *pmu)
{
	static struct event_folder *folders;
	static size_t nr_folders;
	const char *path = event_map_folder(pmu);
	struct event_folder *added;

	if (!path)
		return NULL;
	array_for_each(folder, folders, nr_folders)
		if (!strcmp(folder->path, path))
			return folder;

	added = array_push(folders, nr_folders);
	added->path = path;
	added->amd = strcmp(pmu->vendor, PMUDBG_VENDOR_INTEL);
	open_folder(added);
	return added;
}

/* 0 if @event is not the one. */
static int rank_event(const struct query *query, const struct listed_event *event)
{
	int rank = RANK_MATCH;

	if (query->name)
		return strcasecmp(query->name, event->name) ? 0 : RANK_PERFECT;

	if (event->config == query->config)
		rank |= RANK_QUALIFIERS;
	else if (event->config != (query->config & ~SELECTOR_QUALIFIERS))
		return 0;
	if (event->extra_value == query->extra)
		rank |= RANK_EXTRA;
	else if (event->extra_value)
		return 0;
	if (!event->deprecated)
		rank |= RANK_CURRENT;
	return rank;
}

static void consider(struct query *query, const struct listed_event *event)
{
	int rank = rank_event(query, event);

	query->seen |= rank;
	if (event->classes & BIT(query->core_class) && rank > query->rank) {
		query->rank = rank;
		query->best = *event;
	}
}

/* Parses the object around @place. False if that fails, as a brace in a description can make it. */
static bool consider_object(struct query *query, const struct event_file *file, const char *place,
			    bool amd)
{
	const char *start = memrchr(file->start, '{', place - file->start);
	struct json_object *object = start ? parse_value(start, file->end, NULL) : NULL;
	struct listed_event event;
	bool valid = read_event(object, amd, &event);

	json_object_put(object);
	if (valid && event.classes)
		consider(query, &event);
	return valid;
}

static bool names_other_class(const char *unit, const char *end, enum pmudbg_core_class own)
{
	for (enum pmudbg_core_class i = 0; i < PMUDBG_CLASSES; i++) {
		size_t length = strlen(core_pmus[i]);

		if (i != own && length < (size_t)(end - unit) && !memcmp(unit, core_pmus[i], length))
			return true;
	}
	return false;
}

/* Rules out most objects that have the right code. One that lacks a member is left to the parser. */
static bool may_match(struct query *query, const struct event_file *file, const char *place)
{
	const char *start = memrchr(file->start, '{', place - file->start) ?: file->start;
	const char *end = memchr(place, '}', file->end - place) ?: file->end;
	const char *value = search_value(start, end, "\"UMask\"");

	if (value && strtoull(value, NULL, 0) != unit_mask(query->config))
		return false;

	value = search_value(start, end, "\"Unit\"");
	if (value && names_other_class(value, end, query->core_class)) {
		query->seen = true;
		return false;
	}

	value = search_value(start, end, "\"MSRValue\"");
	if (!value || !strtoull(value, NULL, 0))
		return true;
	query->seen = true;
	return query->extra == strtoull(value, NULL, 0);
}

static bool search_encoding(struct query *query, struct event_file *file, bool amd)
{
	u64 code = event_code(query->config);

	if (!file->marked)
		mark_codes(file);
	array_for_each(mark, file->marks, file->nr_marks) {
		if (mark->code != code || !may_match(query, file, mark->place))
			continue;
		if (!consider_object(query, file, mark->place, amd))
			return false;
		if (query->rank == RANK_PERFECT)
			break;
	}
	return true;
}

static bool search_name(struct query *query, const struct event_file *file, bool amd)
{
	size_t length = strlen(query->name);
	const char *place = file->start;

	while ((place = search_value(place, file->end, "\"EventName\"")))
		if (length < (size_t)(file->end - place) && place[length] == '"' &&
		    !strncasecmp(place, query->name, length) &&
		    !consider_object(query, file, place, amd))
			return false;
	return true;
}

static void ask_file(struct query *query, struct event_file *file, bool amd, bool parse)
{
	struct query before = *query;

	if (file->start && !parse) {
		if (query->name ? search_name(query, file, amd) : search_encoding(query, file, amd))
			return;
		*query = before;
	}
	if (file->start)
		parse_file(file, amd);
	array_for_each(event, file->events, file->nr_events)
		consider(query, event);
}

/* Modulo 256. The compiler vectorizes the loop over a whole block. */
static u8 count_bytes(const char *text, const char *end, char byte)
{
	u8 count = 0;

	for (; end - text >= BLOCK; text += BLOCK)
		for (int i = 0; i < BLOCK; i++)
			count += text[i] == byte;
	for (; text < end; text++)
		count += *text == byte;
	return count;
}

/* Whether the search for an encoding can be trusted to have missed nothing in @file. */
static bool is_regular(struct event_file *file)
{
	if (!file->regular)
		file->regular = file->nr_marks && !memchr(file->start, 0, file->end - file->start) &&
				count_bytes(file->start, file->end, '"') % 2 == 0;
	return file->regular;
}

static void search_files(struct query *query, struct event_folder *folder)
{
	array_for_each(file, folder->files, folder->nr_files)
		if (query->rank != RANK_PERFECT)
			ask_file(query, file, folder->amd, false);
}

/* Selectors with no name are common in a dump. A fixed counter's event has no code to search for. */
static void parse_files(struct query *query, struct event_folder *folder)
{
	bool all = query->name || !event_code(query->config);

	array_for_each(file, folder->files, folder->nr_files)
		if (file->start && (all || !is_regular(file)))
			ask_file(query, file, folder->amd, true);
}

static bool ask(const struct pmudbg_pmu_info *pmu, struct query *query, struct listed_event *event)
{
	struct event_folder *folder = find_folder(pmu);

	if (!folder)
		return false;

	query->core_class = pmudbg_core_class(pmu);
	search_files(query, folder);
	if (!query->seen)
		parse_files(query, folder);

	*event = query->best;
	return query->rank;
}

bool listed_event_by_name(const struct pmudbg_pmu_info *pmu, const char *name,
			  struct listed_event *event)
{
	struct query query = { .name = name };

	return ask(pmu, &query, event);
}

void listed_event_offer_names(const struct pmudbg_pmu_info *pmu, struct nearest *nearest)
{
	struct event_folder *folder = find_folder(pmu);

	if (!folder)
		return;
	array_for_each(file, folder->files, folder->nr_files) {
		if (file->start)
			parse_file(file, folder->amd);
		array_for_each(event, file->events, file->nr_events)
			if (event->classes & BIT(pmudbg_core_class(pmu)))
				nearest_offer(nearest, event->name);
	}
}

bool listed_event_by_encoding(const struct pmudbg_pmu_info *pmu, u64 selector, const u64 *extra,
			      struct listed_event *event)
{
	const struct pmudbg_extra_reg *reg = pmudbg_extra_reg(pmu, selector);
	struct query query = {
		.config = selector & selector_event_bits(pmu),
		.extra = extra ? *extra : 0,
	};

	/* The files list such an event once, and the kernel moves it to a register that is free. */
	if (reg && reg->twin)
		query.config = (query.config & ~(SELECTOR_EVENT | SELECTOR_UMASK)) | reg->twin;
	return ask(pmu, &query, event);
}

struct pmudbg_pmu_info local_pmu(const char *name)
{
	struct pmudbg_pmu_info pmu = {};
	u32 eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	memcpy(pmu.vendor, (u32[]){ ebx, edx, ecx }, 3 * sizeof(u32));
	pmu.kind = strcmp(pmu.vendor, PMUDBG_VENDOR_AMD) ? PMUDBG_PMU_INTEL : PMUDBG_PMU_AMD_CORE;

	__cpuid(1, eax, ebx, ecx, edx);
	pmu.family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	pmu.model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
	pmu.stepping = eax & 0xf;

	for (unsigned int i = 0; i < PMUDBG_CLASSES; i++)
		if (!strcmp(name, core_pmus[i]))
			pmu.core_id = pmudbg_class_core_id(i);
	return pmu;
}
