// SPDX-License-Identifier: GPL-2.0
#include "branches/branch-io.h"
#include "core/term.h"
#include "lbr/lbr-view.h"
#include "snapshot/branch-stack.h"
#include "snapshot/saved.h"
#include "symbols/space.h"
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
		*notes++ = "ring 0 is being recorded, so these are the reader's own branches; 'pmudbg record -j any' catches the workload's";
	else if (stack->state != PMUDBG_LBR_STATE_RECORDING && stack->nr_entries)
		*notes++ = "these entries are stale: they are from before it stopped";
	if (hidden)
		*notes++ = "kernel addresses are shown as 0x0 because of kernel.kptr_restrict";
	if (unread)
		*notes++ = "a user branch has a type only while its task is running; 'pmudbg record -j any' types them as they happen";
	*notes = NULL;
}

static struct place find_place(struct spaces *spaces, const struct lbr_stack *stack, u64 address)
{
	if (stack->pid && !spaces_has_process(spaces, stack->pid))
		spaces_read_proc(spaces, stack->pid);
	return spaces_find(spaces, stack->pid, address);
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

static void print_stack(struct spaces *spaces, const struct lbr_stack *stack,
			const struct cpulist *cpus, bool filtered)
{
	const char *notes[MAX_NOTES + 1];

	print_heading(stack, cpus);
	for (size_t i = 0; i < stack->cpu.nr_regs; i++)
		if (stack->cpu.regs[i].faulted)
			view_register(&stack->cpu.pmu, &stack->cpu.regs[i], 2);
	find_notes(stack, notes);
	for (const char **note = notes; *note; note++)
		printf("  note: %s\n", *note);

	for (size_t i = 0; i < stack->nr_entries; i++) {
		const struct pmudbg_branch *branch = &stack->entries[i];

		fputs("  ", stdout);
		branch_print(branch, find_place(spaces, stack, branch->from),
			     find_place(spaces, stack, branch->to), stdout);
	}
	if (!stack->nr_entries && stack->state >= PMUDBG_LBR_STATE_OFF)
		puts(filtered ? "  no entry passes the filter" : "  no entries");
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

static void print_text(struct spaces *spaces, const struct lbr_stacks *all, u64 filter)
{
	const struct lbr_stack *end = all->stacks + all->count;

	for (const struct lbr_stack *stack = all->stacks, *next; stack < end; stack = next) {
		struct cpulist cpus = {};

		cpulist_add(&cpus, stack->cpu.cpu);
		for (next = stack + 1; next < end && fold_together(stack, next); next++)
			cpulist_add(&cpus, next->cpu.cpu);
		print_stack(spaces, stack, &cpus, filter != PMUDBG_FILTER_ALL);
	}
}

static void add_stack(struct json *json, struct spaces *spaces, const struct lbr_stack *stack)
{
	const char *notes[MAX_NOTES + 1];

	json_open_object(json, NULL);
	json_add_int(json, "cpu", stack->cpu.cpu);
	json_add_text(json, "state", pmudbg_lbr_state_name(stack->state));
	json_add_int(json, "depth", stack->cpu.pmu.lbr_depth);
	json_take_text(json, "hardware_filter", cpu_lbr_filter(&stack->cpu));
	json_add_bool(json, "records_reader", records_reader(stack));

	json_open_array(json, "notes");
	find_notes(stack, notes);
	for (const char **note = notes; *note; note++)
		json_add_text(json, NULL, *note);
	json_close(json);

	json_open_array(json, "registers");
	for (size_t i = 0; i < stack->cpu.nr_regs; i++)
		json_add_register(json, NULL, &stack->cpu.pmu, &stack->cpu.regs[i]);
	json_close(json);

	json_open_array(json, "entries");
	array_for_each(b, stack->entries, stack->nr_entries) {
		json_open_object(json, NULL);
		json_add_branch(json, b, find_place(spaces, stack, b->from),
				find_place(spaces, stack, b->to));
		json_close(json);
	}
	json_close(json);
	json_close(json);
}

static void print_json(struct spaces *spaces, const struct lbr_stacks *all, u64 filter)
{
	char words[PMUDBG_FILTER_TEXT_MAX];
	struct json json;

	json_begin(&json, stdout, JSON_PRETTY);
	json_add_text(&json, "filter", pmudbg_filter_format(filter, words));
	json_open_array(&json, "cpus");
	for (size_t i = 0; i < all->count; i++)
		add_stack(&json, spaces, &all->stacks[i]);
	json_close(&json);
	json_end(&json);
}

void print_stacks(const struct lbr_stacks *all, u64 filter, bool json)
{
	struct spaces spaces = {};

	if (json)
		print_json(&spaces, all, filter);
	else
		print_text(&spaces, all, filter);
	spaces_free(&spaces);
}
