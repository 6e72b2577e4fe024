// SPDX-License-Identifier: GPL-2.0
#include "input/drafts.h"

static void close_dump(struct drafts *drafts, struct queued *dump)
{
	if (!dump || !dump->open)
		return;
	dump->open = false;
	drafts->open[dump->draft.cpu.cpu] = NULL;
	infer_dump(&dump->draft, &drafts->input->about);
}

/* On AMD, SysRq-p itself causes this fault, just before it prints its false zeros. */
static bool may_be_sysrq_fault(const struct draft *draft)
{
	return draft->message == MESSAGE_READ_FAULT && draft->cpu.regs->msr == REG_GLOBAL_CTRL;
}

static bool is_ready(const struct queued *item)
{
	if (may_be_sysrq_fault(&item->draft))
		return item->next && !item->next->open;
	return !item->open;
}

static void hand_on(struct input *input, struct draft *draft)
{
	struct snapshot snap = { .source = SOURCE_LOG, .cpus = &draft->cpu, .nr_cpus = 1 };

	if (draft->message && draft->cpu.nr_regs) {
		infer_register(draft, &input->about);
		assume(&input->about, "A one-line message does not name its CPU, so it is listed as CPU 0.");
	}
	/* An "active" line alone is no dump. */
	if (draft->message || draft->cpu.nr_regs || draft->titled ||
	    draft->cpu.pmu.kind == PMUDBG_PMU_UNSUPPORTED)
		input_found(input, &snap, draft->message);
}

static void remove_oldest(struct drafts *drafts)
{
	struct queued *item = drafts->oldest;
	bool explained = false;

	close_dump(drafts, item);
	if (may_be_sysrq_fault(&item->draft) && item->next) {
		close_dump(drafts, item->next);
		explained = item->next->draft.false_zeros;
	}
	if (!explained)
		hand_on(drafts->input, &item->draft);

	drafts->oldest = item->next;
	drafts->count--;
	cpu_snapshot_free(&item->draft.cpu);
	free(item);
}

struct queued *drafts_add(struct drafts *drafts, const struct draft *draft)
{
	struct queued *item = xcalloc(1, sizeof(*item));

	item->draft = *draft;
	item->open = !draft->message;
	if (item->open)
		close_dump(drafts, drafts->open[draft->cpu.cpu]);
	while (drafts->oldest && (is_ready(drafts->oldest) || drafts->count == MAX_DRAFTS))
		remove_oldest(drafts);

	*(drafts->oldest ? &drafts->newest->next : &drafts->oldest) = item;
	drafts->newest = item;
	drafts->count++;
	if (item->open)
		drafts->open[draft->cpu.cpu] = item;
	return item;
}

void drafts_flush(struct drafts *drafts)
{
	while (drafts->oldest)
		remove_oldest(drafts);
}
