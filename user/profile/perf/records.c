// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <sys/sysmacros.h>

#include "profile/perf/records.h"

/* perf's entry and our branch both start with the source and the target. */
#define ADDRESSES_SIZE	offsetof(struct pmudbg_branch, flags)

/*
 * perf looks at an entry's new_type only if its type is PERF_BR_EXTEND_ABI. With the other
 * types, these bits there say what perf has no room for.
 */
enum {
	MARK_CLASSIFIED	= 1 << 0,	/* the type is pmudbg's, from the text */
	MARK_VARIANT	= 1 << 1,	/* zero_call and not call; int and not syscall */
	MARK_THUNK	= 1 << 2,
	MARK_FUSED	= 1 << 3,
};

/* By perf's type: ours, and its variant. */
static const u8 branch_types[16][2] = {
	[PERF_BR_COND]		= { PMUDBG_BR_COND },
	[PERF_BR_UNCOND]	= { PMUDBG_BR_JMP },
	[PERF_BR_IND]		= { PMUDBG_BR_IND_JMP },
	[PERF_BR_CALL]		= { PMUDBG_BR_CALL, PMUDBG_BR_ZERO_CALL },
	[PERF_BR_IND_CALL]	= { PMUDBG_BR_IND_CALL },
	[PERF_BR_RET]		= { PMUDBG_BR_RET },
	[PERF_BR_SYSCALL]	= { PMUDBG_BR_SYSCALL, PMUDBG_BR_INT },
	[PERF_BR_SYSRET]	= { PMUDBG_BR_SYSRET },
	[PERF_BR_ERET]		= { PMUDBG_BR_IRET },
	[PERF_BR_IRQ]		= { PMUDBG_BR_IRQ },
};

#define ENTRY_TYPE(type, marks) \
	((type) << PERF_ENTRY_TYPE_SHIFT | (MARK_CLASSIFIED | (marks)) << PERF_ENTRY_MARKS_SHIFT)

/* By our type: perf's, and the marks, as they stand in an entry's last word. */
static const u32 perf_types[UINT8_MAX + 1] = {
	[PMUDBG_BR_COND]	= ENTRY_TYPE(PERF_BR_COND, 0),
	[PMUDBG_BR_JMP]		= ENTRY_TYPE(PERF_BR_UNCOND, 0),
	[PMUDBG_BR_IND_JMP]	= ENTRY_TYPE(PERF_BR_IND, 0),
	[PMUDBG_BR_CALL]	= ENTRY_TYPE(PERF_BR_CALL, 0),
	[PMUDBG_BR_ZERO_CALL]	= ENTRY_TYPE(PERF_BR_CALL, MARK_VARIANT),
	[PMUDBG_BR_IND_CALL]	= ENTRY_TYPE(PERF_BR_IND_CALL, 0),
	[PMUDBG_BR_RET]		= ENTRY_TYPE(PERF_BR_RET, 0),
	[PMUDBG_BR_SYSCALL]	= ENTRY_TYPE(PERF_BR_SYSCALL, 0),
	[PMUDBG_BR_INT]		= ENTRY_TYPE(PERF_BR_SYSCALL, MARK_VARIANT),
	[PMUDBG_BR_SYSRET]	= ENTRY_TYPE(PERF_BR_SYSRET, 0),
	[PMUDBG_BR_IRET]	= ENTRY_TYPE(PERF_BR_ERET, 0),
	[PMUDBG_BR_IRQ]		= ENTRY_TYPE(PERF_BR_IRQ, 0),
};

struct perf_attr *perf_header_add_attr(struct perf_header *header, const void *attr, size_t size)
{
	struct perf_attr *added = xcalloc(1, sizeof(*added));

	added->attr = memcpy(xcalloc(1, max(size, sizeof(*added->attr))), attr, size);
	added->attr->size = size;
	added->has_counters = added->attr->branch_sample_type & PERF_BRANCH_COUNTERS;
	*array_push(header->attrs, header->attr_count) = added;
	return added;
}

void perf_header_drop_feature(struct perf_header *header, unsigned int feature)
{
	free(header->features[feature].data);
	header->features[feature] = (struct perf_blob){};
}

void perf_header_free(struct perf_header *header)
{
	array_for_each(attr, header->attrs, header->attr_count) {
		free((*attr)->attr);
		free((*attr)->ids);
		free(*attr);
	}
	free(header->attrs);
	for (unsigned int feature = 0; feature < PERF_FEATURE_COUNT; feature++)
		perf_header_drop_feature(header, feature);
}

/* A string that ends in a NUL, or "". */
static const char *unpack_text(struct unpacker *in)
{
	size_t length = in->next ? strnlen((const char *)in->next, in->end - in->next) : 0;

	return unpack(in, length + 1, 1) ?: "";
}

const char *perf_unpack_string(struct unpacker *in)
{
	u32 size = unpack_value(in, u32);
	const char *text = unpack(in, size, 1);

	return text && memchr(text, '\0', size) ? text : "";
}

/* The word that the sample_type bits @later follow, at the end of a record. */
static u64 trailing_word(const struct perf_event_attr *attr, const void *record, u64 later)
{
	size_t distance = (1 + hweight64(attr->sample_type & later)) * sizeof(u64);
	struct unpacker in = perf_record_body(record);

	if (!attr->sample_id_all)
		return 0;
	unpack(&in, in.end - in.next - distance, 1);
	return unpack_value(&in, u64);
}

u64 perf_record_id(const struct perf_event_attr *attr, const void *record)
{
	const u64 before_id = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	bool identifier = attr->sample_type & PERF_SAMPLE_IDENTIFIER;
	struct unpacker in = perf_record_body(record);

	if (!identifier && !(attr->sample_type & PERF_SAMPLE_ID))
		return 0;
	if (perf_record_header(record).type != PERF_RECORD_SAMPLE)
		return trailing_word(attr, record,
				     identifier ? 0 : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
	if (!identifier)
		unpack(&in, hweight64(attr->sample_type & before_id), sizeof(u64));
	return unpack_value(&in, u64);
}

u64 perf_record_time(const struct perf_event_attr *attr, const void *record)
{
	if (!(attr->sample_type & PERF_SAMPLE_TIME))
		return 0;
	return trailing_word(attr, record, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
					   PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
}

/* Not const: gcc would then clear a sample with rep stos, which takes as long as parsing it. */
static struct sample blank_sample __attribute__((__used__)) = {
	.pid = ANY_PID, .tid = ANY_PID, .cpu = -1,
};

/* Nothing after the branch stack is needed, so members that perf adds there do no harm. */
bool perf_parse_sample(const struct perf_attr *attr, const void *record, struct sample *sample,
		       struct perf_stack *stack)
{
	u16 mode = perf_record_header(record).misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct unpacker in = perf_record_body(record);
	u64 type = attr->attr->sample_type;

	*sample = blank_sample;
	*stack = (struct perf_stack){};
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		sample->flags = PMUDBG_SAMPLE_F_GUEST;

	if (type & PERF_SAMPLE_IDENTIFIER)
		unpack(&in, 1, sizeof(u64));
	if (type & PERF_SAMPLE_IP)
		sample->ip = unpack_value(&in, u64);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = unpack_value(&in, int);
		sample->tid = unpack_value(&in, int);
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = unpack_value(&in, u64);
	unpack(&in, hweight64(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
				      PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)), sizeof(u64));
	if (type & PERF_SAMPLE_READ) {
		const u64 times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		u64 format = attr->attr->read_format;
		u64 count = format & PERF_FORMAT_GROUP ? unpack_value(&in, u64) : 1;

		unpack(&in, hweight64(format & times), sizeof(u64));
		unpack(&in, count,
		       (1 + hweight64(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))) * sizeof(u64));
	}
	if (type & PERF_SAMPLE_CALLCHAIN)
		unpack(&in, unpack_value(&in, u64), sizeof(u64));
	if (type & PERF_SAMPLE_RAW)
		unpack(&in, unpack_value(&in, u32), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		stack->start = in.next;
		stack->count = unpack_value(&in, u64);
		if (attr->attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			unpack(&in, 1, sizeof(u64));
		stack->entries = unpack(&in, stack->count, sizeof(struct perf_branch_entry));
		if (attr->has_counters)
			stack->counters = unpack(&in, stack->count, sizeof(u64));
		stack->end = in.next;
	}
	return !in.overrun;
}

/* The type and the speculation, which most recordings leave empty. */
static void parse_type(struct pmudbg_branch *branch, const u8 *bytes)
{
	struct perf_branch_entry entry;

	memcpy(&entry, bytes, sizeof(entry));
	if (entry.spec == PERF_BR_SPEC_WRONG_PATH)
		branch->flags |= PMUDBG_BR_F_WRONG_PATH;
	branch->hw_type = branch_types[entry.type][0];
	if (!branch->hw_type || !(entry.new_type & MARK_CLASSIFIED))
		return;

	branch->type = branch_types[entry.type][!!(entry.new_type & MARK_VARIANT)];
	branch->hw_type = PMUDBG_BR_UNKNOWN;
	if (entry.new_type & MARK_THUNK)
		branch->flags |= PMUDBG_BR_F_THUNK;
	if (entry.new_type & MARK_FUSED)
		branch->flags |= PMUDBG_BR_F_FUSED;
}

void perf_parse_branches(const struct perf_stack *stack, struct pmudbg_branch *branch)
{
	const u8 *entry = stack->entries;

	for (size_t left = stack->count; left--; branch++, entry += sizeof(struct perf_branch_entry)) {
		u64 bits;

		memcpy(branch, entry, ADDRESSES_SIZE);
		memcpy(&bits, entry + ADDRESSES_SIZE, sizeof(bits));
		branch->flags = bits & PERF_ENTRY_FLAGS;
		branch->cycles = bits >> PERF_ENTRY_CYCLES_SHIFT;
		branch->type = PMUDBG_BR_UNKNOWN;
		branch->hw_type = PMUDBG_BR_UNKNOWN;
		if (unlikely(bits >> PERF_ENTRY_TYPE_SHIFT))
			parse_type(branch, entry);
	}
}

void perf_set_branch_type(struct perf_branch_entry *entry, const struct pmudbg_branch *branch)
{
	u32 bits = perf_types[branch->type];

	if (!bits)
		return;
	entry->type = bits >> PERF_ENTRY_TYPE_SHIFT;
	/* A fused pair that keeps its recorded address is for the next reader to find again. */
	if (entry->from != branch->from)
		return;
	entry->new_type = bits >> PERF_ENTRY_MARKS_SHIFT |
			  (branch->flags & PMUDBG_BR_F_THUNK ? MARK_THUNK : 0) |
			  (branch->flags & PMUDBG_BR_F_FUSED ? MARK_FUSED : 0);
}

static void put_entry(void *entry, const struct pmudbg_branch *branch, u32 flags)
{
	u64 bits = flags | perf_types[branch->type] | branch->cycles << PERF_ENTRY_CYCLES_SHIFT;

	memcpy(mempcpy(entry, branch, ADDRESSES_SIZE), &bits, sizeof(bits));
}

/* With the marks and the speculation, which most stacks lack. */
static void put_rare_entry(u8 *bytes, const struct pmudbg_branch *branch)
{
	struct perf_branch_entry entry;

	put_entry(&entry, branch, branch->flags & PERF_ENTRY_FLAGS);
	if (branch->flags & PMUDBG_BR_F_WRONG_PATH)
		entry.spec = PERF_BR_SPEC_WRONG_PATH;
	perf_set_branch_type(&entry, branch);
	memcpy(bytes, &entry, sizeof(entry));
}

u8 *perf_put_branches(u8 *entries, const struct pmudbg_branch *branches, size_t count)
{
	const size_t size = sizeof(struct perf_branch_entry);
	u32 all_flags = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++) {
		all_flags |= branches[i].flags;
		put_entry(entries + i * size, &branches[i], branches[i].flags);
	}
	for (size_t i = 0; all_flags & ~PERF_ENTRY_FLAGS && i < count; i++)
		put_rare_entry(entries + i * size, &branches[i]);
	return entries + count * size;
}

void build_id_format(char hex[2 * BUILD_ID_BYTES + 1], const u8 *bytes, size_t size)
{
	*hex = '\0';
	for (size_t i = 0; bytes && i < min(size, (size_t)BUILD_ID_BYTES); i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
}

/* Returns whether it is of the host's code. */
static bool parse_mmap(struct unpacker *in, struct perf_event_header header,
		       struct task_event *event)
{
	u16 mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	event->start = unpack_value(in, u64);
	event->length = unpack_value(in, u64);
	event->offset = unpack_value(in, u64);
	if (header.type == PERF_RECORD_MMAP2) {
		u32 first = unpack_value(in, u32);

		if (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			build_id_format(event->id.build_id, unpack(in, BUILD_ID_BYTES, 1), (u8)first);
		} else {
			event->id.device = makedev(first, unpack_value(in, u32));
			event->id.inode = unpack_value(in, u64);
			event->id.generation = unpack_value(in, u64);
		}
		unpack(in, 2, sizeof(u32));	/* protection and flags */
	}
	event->name = unpack_text(in);
	return !(header.misc & PERF_RECORD_MISC_MMAP_DATA) &&
	       mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER;
}

int perf_parse_event(const void *record, u64 time, struct task_event *event)
{
	struct perf_event_header header = perf_record_header(record);
	struct unpacker in = perf_record_body(record);
	bool wanted = true;

	*event = (struct task_event){ .time = time, .pid = unpack_value(&in, int) };
	switch (header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		event->kind = TASK_MMAP;
		event->tid = unpack_value(&in, int);
		wanted = parse_mmap(&in, header, event);
		break;
	case PERF_RECORD_COMM:
		event->kind = TASK_EXEC;
		event->tid = unpack_value(&in, int);
		event->name = unpack_text(&in);
		wanted = header.misc & PERF_RECORD_MISC_COMM_EXEC;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event->kind = header.type == PERF_RECORD_FORK ? TASK_FORK : TASK_EXIT;
		event->parent_pid = unpack_value(&in, int);
		event->tid = unpack_value(&in, int);
		event->parent_tid = unpack_value(&in, int);
		event->existed = header.misc & PERF_RECORD_MISC_FORK_EXEC || !unpack_value(&in, u64);
		break;
	default:
		return 0;
	}
	return in.overrun ? -1 : wanted;
}
