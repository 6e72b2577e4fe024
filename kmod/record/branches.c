// SPDX-License-Identifier: GPL-2.0
/* A sample's branches are classified in its PMI, while the task's text is still there. */
#include "kmod/pmu.h"
#include "kmod/record/session.h"
#include "kmod/text.h"
#include "lib/branch-filter.h"
#include "lib/thunk.h"

/* With an architectural LBR, perf passes on these types from the hardware. */
static const u8 hardware_types[] = {
	[PERF_BR_COND]		= PMUDBG_BR_COND,
	[PERF_BR_UNCOND]	= PMUDBG_BR_JMP,
	[PERF_BR_IND]		= PMUDBG_BR_IND_JMP,
	[PERF_BR_CALL]		= PMUDBG_BR_CALL,
	[PERF_BR_IND_CALL]	= PMUDBG_BR_IND_CALL,
	[PERF_BR_RET]		= PMUDBG_BR_RET,
};

static void convert(const struct perf_branch_entry *entry, bool typed, struct pmudbg_branch *branch)
{
	*branch = (struct pmudbg_branch){
		.from = entry->from,
		.to = entry->to,
		.cycles = entry->cycles,
		.flags = (entry->mispred ? PMUDBG_BR_F_MISPREDICTED : 0) |
			 (entry->predicted ? PMUDBG_BR_F_PREDICTED : 0) |
			 (entry->in_tx ? PMUDBG_BR_F_IN_TX : 0) |
			 (entry->abort ? PMUDBG_BR_F_ABORT : 0) |
			 (entry->spec == PERF_BR_SPEC_WRONG_PATH ? PMUDBG_BR_F_WRONG_PATH : 0),
	};
	if (typed && entry->type < ARRAY_SIZE(hardware_types))
		branch->hw_type = hardware_types[entry->type];
}

/*
 * Where the hardware says "other", perf fills in the type of the instruction at the
 * source, with no sign that it did. If that instruction leads elsewhere, an interrupt
 * made the record, and the type is such a guess.
 */
static void classify(struct pmudbg_branch *branch)
{
	/* perf wipes the stack at a context switch, so user addresses are this task's. */
	pmudbg_classify_live(branch, true);
	if (branch->flags & PMUDBG_BR_F_WRONG_TARGET && pmudbg_is_kernel_address(branch->to) &&
	    pmudbg_branch_types_agree(branch->hw_type, branch->type)) {
		branch->hw_type = PMUDBG_BR_UNKNOWN;
		pmudbg_classify_live(branch, true);
	}
}

static size_t read_text(void *context, u64 address, u8 *buffer, size_t size)
{
	return pmudbg_read_text(address, buffer, size);
}

static const struct pmudbg_thunk_text live_text = { .read = read_text };

unsigned int pmudbg_take_branches(const struct pmudbg_request *request,
				  const struct perf_branch_stack *stack,
				  struct pmudbg_branch branches[PMUDBG_MAX_LBR])
{
	bool typed = pmudbg_pmu(smp_processor_id())->info.lbr_kind == PMUDBG_LBR_ARCH;
	unsigned int count = 0;

	for (u64 i = 0; i < min_t(u64, stack->nr, PMUDBG_MAX_LBR); i++) {
		/* With the filter any, perf passes on the slots that nothing has filled. */
		if (!stack->entries[i].from && !stack->entries[i].to)
			continue;
		convert(&stack->entries[i], typed, &branches[count]);
		classify(&branches[count++]);
	}
	if (request->thunks)
		count = pmudbg_thunks_fold(branches, count, &live_text);
	count = pmudbg_br_filter_apply(request->branch_filter, branches, count);

	for (unsigned int i = 0; i < count; i++) {
		branches[i].from = pmudbg_shown_address(request, branches[i].from);
		branches[i].to = pmudbg_shown_address(request, branches[i].to);
	}
	return count;
}
