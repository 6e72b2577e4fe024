// SPDX-License-Identifier: GPL-2.0
/*
 * perf empties one CPU's ring after the other, and ends each round with a marker. No later
 * round holds a record that is older than the newest of the round before last, so up to that
 * time the records can be put in order. A file is mapped, so those that wait stay where they are.
 * Only from a pipe or a compressed stream must they be copied.
 */
#include <fnmatch.h>
#include <search.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "profile/perf/order.h"
#include "profile/perf/reader.h"

#define MAGIC_BIG_ENDIAN	"2ELIFREP"
#define MAGIC_VERSION_1		"PERFFILE"

#define WINDOW_SIZE		(128 << 10)
#define MAPPED_BYTES		(16 << 20)
#define RECORDS_AHEAD		8
#define CACHE_LINE		64ULL
#define MAX_ATTR_SIZE		4096
#define MAX_ATTRS		65536
#define MAX_HEADER_BYTES	(1 << 30)
#define MAX_WAITING		(1 << 20)
#define MAX_WAITING_BYTES	(1 << 30)

struct window {
	u64 offset;
	size_t size;
	u8 data[WINDOW_SIZE];
};

struct event_id {
	u64 id;
	const struct perf_attr *attr;
};

struct build_id {
	char hex[2 * BUILD_ID_BYTES + 1];	/* empty if the path had several */
	const char *path;
};

struct perf_reader {
	const char *name;
	int fd;
	FILE *spool;		/* holds a file that came through a pipe */
	bool seekable;
	u64 file_size;
	bool unfinished;	/* its writer was killed */
	bool failed, stopped;

	struct perf_header header;
	size_t header_bytes;
	void *ids, *build_ids;
	const struct event_id *recent_id;

	u64 position, end;	/* of the data; the end is ~0 where only the input's tells */
	const u8 *map;		/* the whole file, or NULL */
	size_t touched;		/* of it, since its pages were last given back */
	struct window window;	/* for any other input */
	ZSTD_DStream *zstd;
	struct window plain;

	const struct perf_consumer *consumer;
	struct order order;
	u64 copies;		/* how many records have waited as copies */
	u64 round_time;		/* the newest at the end of the last round */
	u64 forced_time;	/* up to which records were let go for want of room */
	u64 late, strays, lost, lost_samples, bad_build_ids;
	struct pmudbg_branch branches[MAX_STACK_DEPTH];
};

bool perf_is_data(const void *start, size_t size)
{
	return size >= PERF_MAGIC_SIZE && (!memcmp(start, PERF_MAGIC, PERF_MAGIC_SIZE) ||
					   !memcmp(start, MAGIC_BIG_ENDIAN, PERF_MAGIC_SIZE) ||
					   !memcmp(start, MAGIC_VERSION_1, PERF_MAGIC_SIZE));
}

static int damaged(struct perf_reader *r, u64 offset, const char *cause)
{
	if (!r->failed)
		notice("%s is damaged at offset %#llx: %s; copy it afresh, or record again", r->name,
		       offset, cause);
	r->failed = true;
	return -1;
}

/* The @size bytes at @offset, or NULL if the input ends first. It reads up to @ahead. */
static const u8 *fetch(struct perf_reader *r, u64 offset, size_t size, size_t ahead)
{
	struct window *window = &r->window;
	u64 skipped = offset - window->offset;

	if (skipped <= window->size && size <= window->size - skipped)
		return window->data + skipped;
	window->size = skipped < window->size ? window->size - skipped : 0;
	window->offset = offset;
	if (window->size)
		memmove(window->data, window->data + skipped, window->size);

	while (window->size < size) {
		u8 *end = window->data + window->size;
		size_t room = ahead - window->size;
		ssize_t got = TEMP_FAILURE_RETRY(r->seekable ?
						 pread(r->fd, end, room, offset + window->size) :
						 read(r->fd, end, room));

		if (got < 0 && !r->failed)
			notice("cannot read %s: %s", r->name, strerror(errno));
		r->failed |= got < 0;
		if (got <= 0)
			return NULL;
		window->size += got;
	}
	return window->data;
}

static inline const u8 *scan(struct perf_reader *r, u64 offset, size_t size)
{
	if (!r->map)
		return fetch(r, offset, size, WINDOW_SIZE);
	return offset <= r->file_size && size <= r->file_size - offset ? r->map + offset : NULL;
}

/* Keeps the process small. MADV_DONTNEED would keep the page tables, and walk them each time. */
static void count_touched(struct perf_reader *r, size_t size)
{
	r->touched += size;
	if (r->touched < MAPPED_BYTES || !r->map)
		return;
	if (mmap((void *)r->map, r->file_size, PROT_READ, MAP_PRIVATE | MAP_FIXED, r->fd, 0) == MAP_FAILED)
		xcheck(NULL);
	r->touched = 0;
}

/* A copy of a part of the header, or NULL if that fails. */
static void *read_section(struct perf_reader *r, struct perf_section section, const char *cause)
{
	u8 *copy;

	if (section.size > MAX_HEADER_BYTES - r->header_bytes ||
	    (r->seekable && section.size && (section.offset > r->file_size ||
					     section.size > r->file_size - section.offset))) {
		damaged(r, min(section.offset, r->file_size), cause);
		return NULL;
	}
	r->header_bytes += section.size;
	copy = xcalloc(section.size, 1);
	for (size_t done = 0, size; done < section.size; done += size) {
		const u8 *part;

		size = min(section.size - done, (u64)WINDOW_SIZE);
		part = fetch(r, section.offset + done, size, size);
		if (!part) {
			damaged(r, section.offset + done, cause);
			free(copy);
			return NULL;
		}
		memcpy(copy + done, part, size);
	}
	return copy;
}

/* Events */

static int compare_ids(const void *left, const void *right)
{
	const struct event_id *a = left, *b = right;

	return compare_numbers(a->id, b->id);
}

/* Takes over @ids. */
static int add_attr(struct perf_reader *r, u64 offset, const void *bytes, size_t size, u64 *ids,
		    size_t id_count)
{
	struct perf_attr *attr;

	if (size < PERF_ATTR_SIZE_VER0 || size > MAX_ATTR_SIZE || r->header.attr_count == MAX_ATTRS) {
		free(ids);
		return damaged(r, offset, "an event's description has an impossible size");
	}
	attr = perf_header_add_attr(&r->header, bytes, size);
	attr->ids = ids;
	attr->id_count = id_count;
	for (size_t i = 0; i < id_count; i++) {
		struct event_id *entry = xcalloc(1, sizeof(*entry));

		*entry = (struct event_id){ ids[i], attr };
		if (*(void **)xcheck(tsearch(entry, &r->ids, compare_ids)) != entry)
			free(entry);
	}

	if (attr->attr->sample_type & PERF_SAMPLE_READ &&
	    attr->attr->read_format >= 2 * PERF_FORMAT_LOST) {
		r->failed = true;
		return fail("%s has counts of an unknown form in its samples; record without :S",
			    r->name);
	}
	return 0;
}

static int take_attr_record(struct perf_reader *r, struct unpacker in)
{
	struct unpacker ahead = in;
	size_t size, count;
	const void *attr;

	unpack(&ahead, offsetof(struct perf_event_attr, size), 1);
	size = unpack_value(&ahead, u32) ?: PERF_ATTR_SIZE_VER0;
	attr = unpack(&in, size, 1);
	if (!attr)
		return damaged(r, r->position, "an event's description is longer than its record");
	count = (in.end - in.next) / sizeof(u64);
	return add_attr(r, r->position, attr, size,
			memcpy(xcalloc(count, sizeof(u64)), in.next, count * sizeof(u64)), count);
}

static int read_attrs(struct perf_reader *r, const struct perf_file_header *header)
{
	struct perf_section section;
	u8 *table;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(section) ||
	    header->attrs.size % header->attr_size)
		return damaged(r, offsetof(struct perf_file_header, attr_size),
			       "the list of events has an impossible size");
	table = read_section(r, header->attrs, "the list of events lies past the end of the file");
	for (u64 done = 0; !r->failed && done < header->attrs.size; done += header->attr_size) {
		size_t size = header->attr_size - sizeof(section);
		u64 *ids;

		memcpy(&section, table + done + size, sizeof(section));
		ids = read_section(r, section, "an event's ids lie past the end of the file");
		if (ids)
			add_attr(r, header->attrs.offset + done, table + done, size, ids,
				 section.size / sizeof(u64));
	}
	free(table);
	return r->failed ? -1 : 0;
}

/*
 * The event that made @record. For an id that no event has, it is the first, and @listed
 * is false. Records that perf makes up have the id 0.
 */
static const struct perf_attr *find_attr(struct perf_reader *r, const void *record, bool *listed)
{
	struct event_id key = {};

	if (r->header.attr_count > 1)
		key.id = perf_record_id(r->header.attrs[0]->attr, record);
	if (key.id && (!r->recent_id || r->recent_id->id != key.id))
		r->recent_id = tree_find(&key, &r->ids, compare_ids);
	*listed = !key.id || r->recent_id;
	return key.id && r->recent_id ? r->recent_id->attr : r->header.attrs[0];
}

/* Features */

static struct unpacker feature_of(const struct perf_reader *r, enum perf_feature feature)
{
	return unpacker_of(r->header.features[feature].data, r->header.features[feature].size);
}

const char *perf_reader_string(const struct perf_reader *r, enum perf_feature feature)
{
	struct unpacker in = feature_of(r, feature);

	return perf_unpack_string(&in);
}

static void set_feature(struct perf_reader *r, u64 feature, void *data, size_t size)
{
	perf_header_drop_feature(&r->header, feature);
	r->header.features[feature] = (struct perf_blob){ data, size };
}

static int compare_paths(const void *left, const void *right)
{
	const struct build_id *a = left, *b = right;

	return strcmp(a->path, b->path);
}

/* Takes one record from @in. False if it is malformed. */
static bool add_build_id(struct perf_reader *r, struct unpacker *in)
{
	struct perf_build_id_record record = unpack_value(in, struct perf_build_id_record);
	u16 mode = record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	size_t size = record.header.size - sizeof(record);
	const char *path = unpack(in, size, 1);
	struct build_id *entry, *known;

	if (!path || !memchr(path, '\0', size))
		return false;
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return true;
	/* perf lists the kernel under the path of its vmlinux, where it found one. */
	if (mode == PERF_RECORD_MISC_KERNEL && path[0] != '[' && !strstr(basename(path), ".ko"))
		path = KERNEL_MAPPING;

	entry = xcalloc(1, sizeof(*entry) + strlen(path) + 1);
	entry->path = memcpy(entry + 1, path, strlen(path));
	build_id_format(entry->hex, record.bytes,
			record.header.misc & PERF_MISC_BUILD_ID_SIZE ? record.size : BUILD_ID_BYTES);
	known = *(struct build_id **)xcheck(tsearch(entry, &r->build_ids, compare_paths));
	if (known != entry) {
		if (strcmp(known->hex, entry->hex))
			known->hex[0] = '\0';
		free(entry);
	}
	return true;
}

static bool add_build_ids(struct perf_reader *r)
{
	struct unpacker in = feature_of(r, FEATURE_BUILD_ID);

	while (in.next < in.end)
		if (!add_build_id(r, &in))
			return false;
	return true;
}

/* The records can be read without these, so damage here costs only the feature that has it. */
static int read_features(struct perf_reader *r, const struct perf_file_header *header)
{
	u64 offset = r->end, first_bad = 0;

	for (unsigned int feature = 0; feature < PERF_FEATURE_COUNT && !r->failed; feature++) {
		struct perf_section section = { .offset = ~0ULL };
		const u8 *entry;
		bool whole;

		if (!(header->features[feature / 64] & BIT_ULL(feature % 64)))
			continue;
		entry = fetch(r, offset, sizeof(section), WINDOW_SIZE / 32);
		if (entry)
			memcpy(&section, entry, sizeof(section));
		whole = section.offset <= r->file_size && section.size <= r->file_size - section.offset;
		if (whole)
			set_feature(r, feature, read_section(r, section, "it changed while it was being read"),
				    section.size);
		if (!r->failed && (!whole || (feature == FEATURE_BUILD_ID && !add_build_ids(r)))) {
			perf_header_drop_feature(&r->header, feature);
			first_bad = first_bad ?: offset;
		}
		offset += sizeof(section);
	}
	if (first_bad && !r->failed)
		notice("%s has damaged build ids or other features, listed at offset %#llx; its records are read without them, so a file that has changed since may go unnoticed",
		       r->name, first_bad);
	return r->failed ? -1 : 0;
}

/* If one event of a group counts on branches, the stacks of all carry the counters. */
static void spread_counters(struct perf_reader *r)
{
	struct unpacker in = feature_of(r, FEATURE_GROUP_DESC);
	size_t done = 0;

	for (u32 groups = unpack_value(&in, u32); groups && !in.overrun; groups--) {
		size_t first, end;
		bool any = false;

		perf_unpack_string(&in);
		first = unpack_value(&in, u32);
		end = first + unpack_value(&in, u32);
		if (first < done || end > r->header.attr_count)
			return;
		for (size_t i = first; i < end; i++)
			any |= r->header.attrs[i]->has_counters;
		for (done = first; done < end; done++)
			r->header.attrs[done]->has_counters = any;
	}
}

/* Records */

/* A record is cut off: that is damage, unless the data have no stated end. */
static const void *no_record(struct perf_reader *r, const char *cause)
{
	if (r->end != ~0ULL)
		damaged(r, r->position, cause);
	else if ((r->map ? r->file_size : r->window.offset + r->window.size) > r->position)
		r->unfinished = true;
	return NULL;
}

/* The record at @r->position, or NULL at the end. */
static const void *peek_record(struct perf_reader *r)
{
	const char *cut = "the file ends inside its records";
	struct perf_event_header header;
	const u8 *record;

	if (r->position >= r->end)
		return NULL;
	record = scan(r, r->position, sizeof(header));
	if (!record)
		return no_record(r, cut);
	header = perf_record_header(record);
	if (header.size < sizeof(header)) {
		/* A machine that crashed may leave zeros at the end of a file. */
		if (!r->unfinished || header.type)
			damaged(r, r->position, "a record is shorter than its own header");
		return NULL;
	}
	if (header.size > r->end - r->position)
		return no_record(r, "a record runs past the end of the data");
	return scan(r, r->position, header.size) ?: no_record(r, cut);
}

static void pass_on(struct perf_reader *r, const void *bytes, size_t size)
{
	if (r->consumer->other)
		r->consumer->other(r->consumer->data, bytes, size);
}

static void deliver(struct perf_reader *r, const struct perf_attr *attr, const void *record)
{
	struct perf_event_header header = perf_record_header(record);
	struct task_event event;
	struct perf_stack stack;
	struct sample sample;

	if (header.type == PERF_RECORD_SAMPLE && perf_parse_sample(attr, record, &sample, &stack) &&
	    stack.start) {
		perf_parse_branches(&stack, r->branches);
		sample.branches = r->branches;
		sample.count = stack.count;
		sample.attr = attr;
		sample.raw = r->consumer->other ? record : NULL;
		sample.raw_size = header.size;
		r->stopped |= !r->consumer->sample(r->consumer->data, &sample);
		return;
	}
	if (perf_parse_event(record, perf_record_time(attr->attr, record), &event) > 0) {
		if (event.kind == TASK_MMAP && !event.id.build_id[0]) {
			struct build_id key = {
				.path = starts_with(event.name, KERNEL_MAPPING) ? KERNEL_MAPPING : event.name,
			};
			const struct build_id *entry = tree_find(&key, &r->build_ids, compare_paths);

			if (entry)
				memcpy(event.id.build_id, entry->hex, sizeof(entry->hex));
		}
		r->consumer->event(r->consumer->data, &event);
	}
	pass_on(r, record, header.size);
}

/* Memory is slower than the work on a record, so later ones are sent for meanwhile. */
static void prefetch(const struct perf_reader *r, u64 offset, size_t size)
{
	for (u64 at = offset & -CACHE_LINE; r->map && at < offset + size; at += CACHE_LINE)
		__builtin_prefetch(r->map + at, 0, 2);
}

static const void *read_again(struct perf_reader *r, const struct order_item *item)
{
	const struct order_item *later = item + RECORDS_AHEAD;
	const void *record = r->map + item->position;

	if (later < r->order.items + r->order.count && !later->copy)
		prefetch(r, later->position, later->size);
	count_touched(r, item->size);
	if (perf_record_header(record).size == item->size)
		return record;
	damaged(r, item->position, "it changed while it was being read");
	return NULL;
}

static void deliver_until(struct perf_reader *r, u64 time)
{
	const struct order_item *item;

	while (!r->stopped && (item = order_take(&r->order, time))) {
		const void *record = item->copy ?: read_again(r, item);
		bool listed;

		if (record)
			deliver(r, find_attr(r, record, &listed), record);
	}
}

static void make_wait(struct perf_reader *r, const void *record, u64 time, bool in_file)
{
	size_t size = perf_record_header(record).size;

	r->late += time < r->forced_time;
	if (in_file)
		order_add(&r->order, time, r->position, NULL, size);
	else
		order_add(&r->order, time, r->copies++, record, size);

	if (r->order.count >= MAX_WAITING || r->order.bytes >= MAX_WAITING_BYTES) {
		r->forced_time = order_median(&r->order);
		deliver_until(r, r->forced_time);
	}
}

static void take_kernel_record(struct perf_reader *r, const void *record, bool in_file)
{
	struct perf_event_header header = perf_record_header(record);
	bool listed, is_short, wanted;
	const struct perf_attr *attr = find_attr(r, record, &listed);
	struct task_event event;
	struct perf_stack stack;
	struct sample sample;
	u64 time;

	if (header.type == PERF_RECORD_SAMPLE) {
		if (!listed) {
			r->strays++;
			pass_on(r, record, header.size);
			return;
		}
		is_short = !perf_parse_sample(attr, record, &sample, &stack);
		wanted = stack.start;
		time = sample.time;
	} else {
		int found = perf_parse_event(record, 0, &event);
		struct unpacker in = perf_record_body(record);
		u64 first = unpack_value(&in, u64);

		if (header.type == PERF_RECORD_LOST)
			r->lost += unpack_value(&in, u64);
		if (header.type == PERF_RECORD_LOST_SAMPLES && !(header.misc & PERF_MISC_LOST_TO_BPF))
			r->lost_samples += first;
		is_short = found < 0;
		wanted = found > 0;
		time = perf_record_time(attr->attr, record);
	}

	if (is_short)
		damaged(r, r->position, "a record is too short for what it must hold");
	else if (!wanted && !r->consumer->other)
		return;
	else if (time && time != ~0ULL && attr->attr->sample_id_all)
		make_wait(r, record, time, in_file);
	else
		deliver(r, attr, record);
}

static void take_record(struct perf_reader *r, const void *record, bool in_file)
{
	struct perf_event_header header = perf_record_header(record);
	struct unpacker whole = unpacker_of(record, header.size);

	if (header.type < PERF_USER_ATTR) {
		take_kernel_record(r, record, in_file);
		return;
	}
	if (header.type == PERF_USER_FINISHED_ROUND) {
		deliver_until(r, r->round_time);
		r->round_time = r->order.newest;
	} else if (header.type == PERF_USER_ATTR) {
		take_attr_record(r, perf_record_body(record));
	} else if (header.type == PERF_USER_BUILD_ID && !add_build_id(r, &whole)) {
		r->bad_build_ids++;
		return;
	}
	pass_on(r, record, header.size);
}

/* Takes the records that are whole, and keeps the start of the next. */
static void take_plain_records(struct perf_reader *r)
{
	struct window *plain = &r->plain;
	size_t done = 0;

	while (!r->failed && plain->size - done >= sizeof(struct perf_event_header)) {
		size_t size = perf_record_header(plain->data + done).size;

		if (size < sizeof(struct perf_event_header))
			damaged(r, r->position, "a compressed record is shorter than its header");
		else if (size <= plain->size - done)
			take_record(r, plain->data + done, false);
		else
			break;
		done += size;
	}
	plain->size -= done;
	memmove(plain->data, plain->data + done, plain->size);
}

/* All the compressed records are one stream, which perf cuts anywhere. */
static void take_compressed(struct perf_reader *r, const void *record)
{
	struct unpacker in = perf_record_body(record);
	ZSTD_inBuffer from = { .size = in.end - in.next };
	ZSTD_outBuffer to = { .dst = r->plain.data, .size = WINDOW_SIZE };

	if (perf_record_header(record).type == PERF_USER_COMPRESSED2)
		from.size = unpack_value(&in, u64);
	from.src = unpack(&in, from.size, 1);
	if (!from.src) {
		damaged(r, r->position, "compressed data run past the end of their record");
		return;
	}
	if (!r->zstd)
		r->zstd = xcheck(ZSTD_createDStream());

	do {
		size_t result;

		to.pos = r->plain.size;
		result = ZSTD_decompressStream(r->zstd, &to, &from);
		if (ZSTD_isError(result)) {
			damaged(r, r->position, "zstd cannot decompress this record");
			return;
		}
		r->plain.size = to.pos;
		take_plain_records(r);
	} while (!r->failed && !r->stopped && (from.pos < from.size || to.pos == to.size));
}

/* Two kinds of record are followed by data that their size leaves out. */
static u64 payload_size(const void *record)
{
	struct unpacker in = perf_record_body(record);
	u32 type = perf_record_header(record).type;

	if (type == PERF_USER_AUXTRACE)
		return unpack_value(&in, u64);
	return type == PERF_USER_TRACING_DATA ? unpack_value(&in, u32) : 0;
}

static void take_payload(struct perf_reader *r, u64 size)
{
	while (size) {
		size_t part = min(size, (u64)WINDOW_SIZE);
		const u8 *bytes = size <= r->end - r->position ? scan(r, r->position, part) : NULL;

		if (!bytes) {
			r->unfinished = r->end == ~0ULL;
			no_record(r, "a trace runs past the end of the data");
			r->stopped = true;
			return;
		}
		pass_on(r, bytes, part);
		count_touched(r, part);
		r->position += part;
		size -= part;
	}
}

static void lose_file(int number)
{
	static const char text[] =
		"pmudbg: a file shrank or its disk failed while it was being read; give a copy that nothing writes to\n";

	(void)number;
	(void)!write(STDERR_FILENO, text, sizeof(text) - 1);
	_exit(STATUS_FAILED);
}

/* A file that cannot be mapped is read as a pipe is. */
static void map_file(struct perf_reader *r)
{
	void *map = r->seekable ? mmap(NULL, r->file_size, PROT_READ, MAP_PRIVATE, r->fd, 0) : MAP_FAILED;

	if (map == MAP_FAILED)
		return;
	r->map = map;
	signal(SIGBUS, lose_file);
}

int perf_read(struct perf_reader *r, const struct perf_consumer *consumer)
{
	const void *record;

	r->consumer = consumer;
	map_file(r);
	while (!r->failed && !r->stopped && (record = peek_record(r))) {
		struct perf_event_header header = perf_record_header(record);
		u64 payload = payload_size(record);

		if (header.type == PERF_USER_COMPRESSED || header.type == PERF_USER_COMPRESSED2)
			take_compressed(r, record);
		else
			take_record(r, record, r->map && !r->zstd);
		/* Samples tend to have one size, which tells where later ones begin. */
		prefetch(r, r->position + 2ULL * RECORDS_AHEAD * header.size, CACHE_LINE);
		count_touched(r, header.size);
		r->position += header.size;
		take_payload(r, payload);
	}
	deliver_until(r, ~0ULL);
	if (r->failed)
		return -1;

	if (r->unfinished || r->plain.size)
		notice("%s is unfinished, as when its writer is killed or still runs; what it holds up to offset %#llx was read",
		       r->name, r->position);
	/* Newer perf tells of the same loss in both ways. */
	if (r->lost || r->lost_samples)
		notice("%s lost %llu samples or other records while it was recorded", r->name,
		       max(r->lost, r->lost_samples));
	if (r->strays)
		notice("%s has %llu samples of an event that it does not list; they were not read",
		       r->name, r->strays);
	if (r->bad_build_ids)
		notice("%s has %llu damaged build ids, so a file that has changed since may go unnoticed",
		       r->name, r->bad_build_ids);
	if (r->late)
		notice("%s has %llu records too far out of order, which may be placed wrongly; record with a smaller -m",
		       r->name, r->late);
	return 0;
}

/* Headers */

static int read_pipe_header(struct perf_reader *r)
{
	const void *record;

	r->position = PERF_PIPE_HEADER_SIZE;
	r->end = ~0ULL;
	while (!r->failed && (record = peek_record(r))) {
		struct perf_event_header header = perf_record_header(record);
		struct perf_section payload = { r->position + header.size, payload_size(record) };
		struct unpacker in = perf_record_body(record);

		if (header.type == PERF_USER_ATTR) {
			take_attr_record(r, in);
		} else if (header.type == PERF_USER_FEATURE) {
			u64 feature = unpack_value(&in, u64);
			size_t size = in.end - in.next;

			/* An empty one ends the list, under a number that changes from perf to perf. */
			if (feature < PERF_FEATURE_COUNT && (size || feature == FEATURE_BRANCH_STACK))
				set_feature(r, feature, memcpy(xcalloc(size, 1), in.next, size), size);
		} else if (header.type == PERF_USER_TRACING_DATA) {
			set_feature(r, FEATURE_TRACING_DATA,
				    read_section(r, payload, "it ends inside its tracing data"),
				    payload.size);
		} else {
			break;
		}
		r->position = payload.offset + payload.size;
	}
	return r->failed ? -1 : 0;
}

/* The header of a file points to its end, so one that comes through a pipe is saved first. */
static int spool(struct perf_reader *r)
{
	r->spool = tmpfile();
	r->file_size = 0;
	while (r->spool && !ferror(r->spool) && scan(r, r->file_size, 1))
		r->file_size += fwrite(r->window.data, 1, r->window.size, r->spool);
	if (!r->spool || fflush(r->spool) || ferror(r->spool))
		return fail("cannot save %s in %s: %s", r->name, P_tmpdir, strerror(errno));
	r->fd = fileno(r->spool);
	r->seekable = true;
	return r->failed ? -1 : 0;
}

static int read_file_header(struct perf_reader *r, u64 size)
{
	struct perf_file_header header;
	const u8 *bytes;

	if (size < sizeof(header))
		return damaged(r, PERF_MAGIC_SIZE, "its header has an impossible size");
	if (!r->seekable && spool(r))
		return -1;
	bytes = scan(r, 0, sizeof(header));
	if (!bytes)
		return damaged(r, r->file_size, "the file ends inside its header");
	memcpy(&header, bytes, sizeof(header));
	if (read_attrs(r, &header))
		return -1;

	if (header.data.offset < sizeof(header) || header.data.offset > r->file_size)
		return damaged(r, offsetof(struct perf_file_header, data),
			       "its records are said to start outside the file");
	if (header.data.size > r->file_size - header.data.offset)
		return damaged(r, r->file_size, "it is cut short, and ends inside its records");
	if (header.features[0] & BIT_ULL(FEATURE_DIR_FORMAT))
		return fail("%s is part of a folder from perf record --threads; make one file of that with 'perf inject -i FOLDER -o - >FILE'",
			    r->name);

	/* perf writes the size last. */
	r->unfinished = !header.data.size;
	r->position = header.data.offset;
	r->end = r->unfinished ? ~0ULL : header.data.offset + header.data.size;
	return r->unfinished ? 0 : read_features(r, &header);
}

static int read_header(struct perf_reader *r)
{
	const u8 *start = scan(r, 0, PERF_PIPE_HEADER_SIZE);
	const char *arch;
	u64 size;

	if (!start)
		return damaged(r, r->window.size, "it ends inside its header");
	if (!memcmp(start, MAGIC_BIG_ENDIAN, PERF_MAGIC_SIZE))
		return fail("%s is big-endian, by the magic at offset 0, so it is not from x86; only x86 branches can be classified",
			    r->name);
	if (!memcmp(start, MAGIC_VERSION_1, PERF_MAGIC_SIZE))
		return fail("%s is from a perf before 3.4, which recorded no branch stacks; use 'perf record -b' of a newer one",
			    r->name);

	memcpy(&size, start + PERF_MAGIC_SIZE, sizeof(size));
	if (size == PERF_PIPE_HEADER_SIZE ? read_pipe_header(r) : read_file_header(r, size))
		return -1;
	if (!r->header.attr_count)
		return damaged(r, r->position, "no event is described before its records");
	arch = perf_reader_string(r, FEATURE_ARCH);
	if (*arch && !starts_with(arch, "x86") && strcmp(arch, "amd64") && fnmatch("i?86", arch, 0))
		return fail("%s was recorded on %.20s, not x86; only x86 branches can be classified",
			    r->name, arch);
	spread_counters(r);
	return 0;
}

struct perf_reader *perf_reader_open(int fd, const char *name, const void *start, size_t size)
{
	struct perf_reader *r = xcalloc(1, sizeof(*r));
	struct stat status;

	r->name = name;
	r->fd = fd;
	r->seekable = !fstat(fd, &status) && S_ISREG(status.st_mode) &&
		      lseek(fd, 0, SEEK_CUR) == (off_t)size;
	r->file_size = r->seekable ? (u64)status.st_size : ~0ULL;
	r->window.size = min(size, (size_t)WINDOW_SIZE);
	memcpy(r->window.data, start, r->window.size);
	if (read_header(r)) {
		perf_reader_close(r);
		return NULL;
	}
	return r;
}

struct perf_header *perf_reader_header(struct perf_reader *r)
{
	return &r->header;
}

void perf_reader_close(struct perf_reader *r)
{
	if (r->spool)
		fclose(r->spool);
	if (r->map)
		munmap((void *)r->map, r->file_size);
	ZSTD_freeDStream(r->zstd);
	order_free(&r->order);
	tdestroy(r->ids, free);
	tdestroy(r->build_ids, free);
	perf_header_free(&r->header);
	free(r);
}
