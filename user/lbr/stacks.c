// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "lbr/lbr-view.h"
#include "pipeline/pipeline.h"
#include "snapshot/branch-stack.h"
#include "snapshot/saved.h"
#include "view/view.h"

#define MAX_NOTES	4

static const struct {
	const char *words;
	enum style style;
} states[] = {
	[PMUDBG_LBR_STATE_ABSENT]    = { "absent", STYLE_DIM },
	[PMUDBG_LBR_STATE_HIDDEN]    = { "hidden by the hypervisor", STYLE_WARN },
	[PMUDBG_LBR_STATE_OFF]	     = { "off", STYLE_DIM },
	[PMUDBG_LBR_STATE_RECORDING] = { "recording", STYLE_GOOD },
	[PMUDBG_LBR_STATE_FROZEN]    = { "frozen", STYLE_WARN },
};

static bool records_reader(const struct lbr_stack *stack)
{
	return pmudbg_lbr_records_reader(&stack->cpu.pmu, stack->cpu.regs, stack->cpu.nr_regs);
}

/* What a reader must know in order not to misread the entries. Ends with NULL. */
static void find_notes(const struct lbr_stack *stack, const char *notes[MAX_NOTES + 1])
{
	bool hidden = false, unread = false;

	for (size_t i = 0; i < stack->nr_entries; i++) {
		const struct pmudbg_branch *branch = &stack->entries[i];

		hidden |= !branch->from || !branch->to;
		unread |= branch->type == PMUDBG_BR_UNKNOWN && branch->from &&
			  !pmudbg_is_kernel_address(branch->from);
	}

	if (stack->state == PMUDBG_LBR_STATE_HIDDEN)
		*notes++ = "to get one under KVM, use -cpu host,pmu=on on a host whose KVM passes the LBR through";
	if (records_reader(stack))
		*notes++ = "ring 0 is being recorded, so reading the stack would shift it, and no entries are given; 'pmudbg record -j any' catches the workload's";
	else if (stack->state != PMUDBG_LBR_STATE_RECORDING && stack->nr_entries)
		*notes++ = "these entries are stale: they are from before it stopped";
	if (hidden)
		*notes++ = "kernel addresses are shown as 0x0 because of kernel.kptr_restrict";
	if (unread)
		*notes++ = "a user branch has a type only while its task is running; 'pmudbg record -j any' types them as they happen";
	*notes = NULL;
}

/* Returns the stack with the places of its branches, which last until the next one. */
static struct sample feed(struct pipeline *p, const struct lbr_stack *stack)
{
	struct sample sample = {
		.pid = (int)stack->pid,
		.branches = stack->entries,
		.count = min(stack->nr_entries, (size_t)MAX_STACK_DEPTH),
	};

	if (!sample.count)
		return sample;
	if (sample.pid && !tracker_has_process(&p->tracker, sample.pid))
		live_read_process(p, sample.pid);
	pipeline_sample(p, &sample);
	return p->held[0];
}

static void print_heading(const struct lbr_stack *stack, const struct cpulist *cpus)
{
	u32 state = stack->state < ARRAY_SIZE(states) ? stack->state : PMUDBG_LBR_STATE_ABSENT;
	char *list = cpulist_name(cpus), *title = lbr_title(&stack->cpu.pmu);
	char *filter = state >= PMUDBG_LBR_STATE_RECORDING ? cpu_lbr_filter(&stack->cpu) : NULL;

	printf("%s%s%s: %s, %s%s%s", style(STYLE_BOLD), list, style(STYLE_RESET),
	       stack->cpu.pmu.lbr_kind ? title : "LBR", style(states[state].style),
	       states[state].words, style(STYLE_RESET));
	if (filter)
		printf(" (%s)", filter);
	putchar('\n');
	free(filter);
	free(title);
	free(list);
}

static void add_stack(struct json *json, const struct lbr_stack *stack, const char **notes,
		      const struct sample *sample)
{
	json_open_object(json, NULL);
	json_add_int(json, "cpu", stack->cpu.cpu);
	json_add_text(json, "state", pmudbg_lbr_state_name(stack->state));
	json_add_int(json, "depth", stack->cpu.pmu.lbr_depth);
	json_take_text(json, "hardware_filter", cpu_lbr_filter(&stack->cpu));
	json_add_bool(json, "records_reader", records_reader(stack));
	json_open_array(json, "notes");
	while (*notes)
		json_add_text(json, NULL, *notes++);
	json_close(json);
	json_open_array(json, "registers");
	array_for_each(reg, stack->cpu.regs, stack->cpu.nr_regs)
		json_add_register(json, NULL, &stack->cpu.pmu, reg);
	json_close(json);
	json_add_stack(json, "entries", sample);
	json_close(json);
}

/* As text, or as an element of @json if that is set. The text is of all these @cpus. */
static void show_stack(struct pipeline *p, struct json *json, const struct lbr_stack *stack,
		       const struct cpulist *cpus)
{
	struct sample sample = feed(p, stack);
	const char *notes[MAX_NOTES + 1];

	find_notes(stack, notes);
	if (json) {
		add_stack(json, stack, notes, &sample);
		return;
	}

	print_heading(stack, cpus);
	array_for_each(reg, stack->cpu.regs, stack->cpu.nr_regs)
		if (reg->faulted)
			view_register(&stack->cpu.pmu, reg, 2);
	for (const char **note = notes; *note; note++)
		printf("  note: %s\n", *note);
	for (size_t i = 0; i < sample.count; i++) {
		fputs("  ", stdout);
		branch_print(&sample.branches[i], &sample.ends[i], stdout);
	}
	if (!sample.count && stack->state >= PMUDBG_LBR_STATE_OFF && !records_reader(stack))
		puts(p->filter == PMUDBG_BR_FILTER_ALL ? "  no entries" : "  no entry passes the filter");
}

static bool has_nothing_to_show(const struct lbr_stack *stack)
{
	for (size_t i = 0; i < stack->cpu.nr_regs; i++)
		if (stack->cpu.regs[i].faulted)
			return false;
	return !stack->nr_entries && stack->state <= PMUDBG_LBR_STATE_OFF;
}

static bool fold_together(const struct lbr_stack *a, const struct lbr_stack *b)
{
	return has_nothing_to_show(a) && has_nothing_to_show(b) && a->state == b->state &&
	       a->cpu.pmu.lbr_depth == b->cpu.pmu.lbr_depth;
}

void print_stacks(const struct lbr_stacks *all, u64 filter, bool as_json)
{
	struct pipeline *p = pipeline_new(&output_summary, stdout, filter, true);
	char words[PMUDBG_BR_WORDS_MAX];
	struct json json;

	if (as_json) {
		json_begin(&json, stdout, JSON_PRETTY);
		json_add_text(&json, "filter", pmudbg_br_filter_format(filter, words));
		json_open_array(&json, "cpus");
	}
	for (size_t next = 0; next < all->count;) {
		const struct lbr_stack *stack = &all->stacks[next];
		struct cpulist cpus = {};

		do
			cpulist_add(&cpus, all->stacks[next++].cpu.cpu);
		while (!as_json && next < all->count && fold_together(stack, &all->stacks[next]));
		show_stack(p, as_json ? &json : NULL, stack, &cpus);
	}
	if (as_json) {
		json_close(&json);
		json_end(&json);
	}
	pipeline_report_files(p);
	pipeline_free(p);
}

void summarize_stacks(const struct lbr_stacks *all, u64 filter, bool json)
{
	struct pipeline *p = pipeline_new(&output_summary, stdout, filter, true);

	array_for_each(stack, all->stacks, all->count)
		feed(p, stack);
	pipeline_print_summary(p, 0, json, stdout);
	if (!p->records)
		notice("no CPU has an entry to count; 'pmudbg lbr' shows the state of each LBR");
	pipeline_report_files(p);
	pipeline_free(p);
}
