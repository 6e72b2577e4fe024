// SPDX-License-Identifier: GPL-2.0
#include "classify/fit.h"
#include "classify/stack.h"
#include "lib/thunk.h"

/* Folding looks no further than this from the source of some record. */
#define THUNK_REACH	32

static void classify_record(struct programs *programs, struct placed_branch *record)
{
	struct pmudbg_branch *branch = &record->branch;
	const struct image *image = record->from.image;
	unsigned int flags = PMUDBG_TEXT_FUSED;
	u8 recorded_type = branch->hw_type;
	u64 from = branch->from;
	const u8 *text;
	size_t size;

	text = image_text(image, record->from.address, &size);
	if (text)
		flags |= (image->is_32bit ? PMUDBG_TEXT_32BIT : 0) |
			 (image->is_patched ? PMUDBG_TEXT_PATCHED : 0);

	/* perf's type may be a guess of Linux's decoder, so it is shown but never relied on. */
	branch->hw_type = PMUDBG_BR_UNKNOWN;
	pmudbg_branch_classify(branch, text, size, flags);
	branch->hw_type = recorded_type;
	if (recorded_type && branch->type &&
	    !pmudbg_branch_types_agree(recorded_type, branch->type))
		branch->flags |= PMUDBG_BR_F_DISAGREE;

	record->from.address += branch->from - from;
	if (text)
		fit_count(programs_find(programs, image), branch);
}

void stack_classify(struct programs *programs, int pid, const struct brstack_record *records,
		    size_t count, struct placed_branch *stack)
{
	for (size_t i = 0; i < count; i++) {
		const struct brstack_record *record = &records[i];

		stack[i] = (struct placed_branch){
			record->branch,
			programs_locate(programs, pid, record->branch.from, &record->from_file),
			programs_locate(programs, pid, record->branch.to, &record->to_file),
		};
		classify_record(programs, &stack[i]);
	}
}

struct stack {
	const struct placed_branch *records;
	size_t count;
};

/* A line may place its addresses itself (-F dsoff), so they are found again from the records. */
static struct place place_near_source(const struct stack *stack, u64 address)
{
	for (size_t i = 0; i < stack->count; i++) {
		const struct placed_branch *record = &stack->records[i];
		s64 away = address - record->branch.from;

		if (record->from.image && away >= -THUNK_REACH && away <= THUNK_REACH)
			return (struct place){ record->from.image, record->from.address + away };
	}
	return (struct place){ NULL, address };
}

static size_t read_text(void *stack, u64 address, u8 *buffer, size_t size)
{
	struct place place = place_near_source(stack, address);
	size_t available;
	const u8 *text = image_text(place.image, place.address, &available);

	size = min(size, available);
	if (size)
		memcpy(buffer, text, size);
	return size;
}

static enum pmudbg_thunk_name thunk_name(void *stack, u64 address)
{
	static const char *const parts[] = { "indirect_thunk", "return_thunk", "llvm_retpoline" };
	const struct symbol *symbol = place_symbol(place_near_source(stack, address));

	if (!symbol)
		return PMUDBG_THUNK_UNNAMED;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (symbol->name[0] == '_' && strstr(symbol->name, parts[i]))
			return PMUDBG_THUNK_NAMED;
	/* A name that may be a thunk's, or a mere label, leaves it to the code. */
	if (symbol->is_label || strstr(symbol->name, "thunk") || strstr(symbol->name, "retpoline"))
		return PMUDBG_THUNK_UNNAMED;
	return PMUDBG_THUNK_NAMED_OTHERWISE;
}

size_t stack_fold(struct placed_branch *stack, size_t count)
{
	struct stack unfolded = { stack, count };
	struct pmudbg_thunk_text text = { read_text, thunk_name, &unfolded };
	struct pmudbg_branch branches[STACK_MAX];
	struct place sources[STACK_MAX];
	size_t left, source = 0;

	for (size_t i = 0; i < count; i++)
		branches[i] = stack[i].branch;
	left = pmudbg_thunks_fold(branches, count, &text);
	if (left == count)
		return count;

	for (size_t i = 0; i < left; i++)
		if (branches[i].flags & PMUDBG_BR_F_THUNK)
			sources[i] = place_near_source(&unfolded, branches[i].from);

	/* A folded branch has the target of the newest record that went into it. */
	for (size_t i = 0; i < left; i++, source++) {
		bool folded = branches[i].flags & PMUDBG_BR_F_THUNK;

		while (stack[source].branch.to != branches[i].to ||
		       (!folded && stack[source].branch.from != branches[i].from))
			source++;
		stack[i] = (struct placed_branch){
			branches[i], folded ? sources[i] : stack[source].from, stack[source].to
		};
	}
	return left;
}
