// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "lbr/lbr-view.h"
#include "lib/branch-filter.h"
#include "snapshot/branch-stack.h"
#include "snapshot/registers.h"
#include "snapshot/saved.h"

struct explanation {
	const struct pmudbg_pmu_info *pmu;
	const char *refusal;
	struct pmudbg_reg reg;		/* its address is 0 if there is no filter register */
	char recorded[PMUDBG_BR_WORDS_MAX];
	char dropped[PMUDBG_BR_WORDS_MAX];
	char missed[PMUDBG_BR_WORDS_MAX];
	char applied[PMUDBG_BR_WORDS_MAX];
};

static void work_out(struct explanation *e, const struct pmudbg_pmu_info *pmu, u64 filter)
{
	struct pmudbg_br_filter_plan plan;

	*e = (struct explanation){ .pmu = pmu };
	if (pmu->lbr_kind == PMUDBG_LBR_NONE)
		e->refusal = "there is no LBR to record branches";
	else if (pmu->lbr_kind == PMUDBG_LBR_AMD_BRS && (filter & ~PMUDBG_BR_FILTER_ALL))
		e->refusal = "BRS has no filter, and perf takes only -j any with it";
	else
		e->refusal = pmudbg_br_filter_plan(pmu->lbr_map, filter, &plan);
	if (e->refusal)
		return;

	e->reg = (struct pmudbg_reg){ .msr = pmudbg_lbr_filter_msr(pmu), .value = plan.value };
	pmudbg_br_filter_format_types(plan.recorded, e->recorded);
	pmudbg_br_filter_format_types(plan.dropped, e->dropped);
	pmudbg_br_filter_format_types(plan.missed, e->missed);
	pmudbg_br_filter_format(plan.software_words, e->applied);
}

static void print_explanation(const struct explanation *e, const struct cpulist *cpus, const char *words)
{
	char *list = cpulist_name(cpus), *title = lbr_title(e->pmu), name[NAME_SIZE], *fields;

	printf("%s%s%s: %s, with -j %s\n", style(STYLE_BOLD), list, style(STYLE_RESET), title, words);
	free(list);
	free(title);
	if (e->refusal) {
		printf("  %srefused%s   %s\n", style(STYLE_BAD), style(STYLE_RESET), e->refusal);
		return;
	}

	if (e->reg.msr) {
		register_name(e->reg.msr, name);
		fields = register_format(e->pmu, e->reg.msr, e->reg.value);
		printf("  register  %s = 0x%llx  %s\n", name, e->reg.value, fields);
		free(fields);
	}
	printf("  hardware  %srecords %s\n", e->reg.msr ? "" : "has no filter, and ",
	       *e->recorded ? e->recorded : "nothing");
	if (*e->missed)
		printf("  %smissed%s    %s: asked for, but not recorded\n", style(STYLE_WARN),
		       style(STYLE_RESET), e->missed);
	if (*e->dropped)
		printf("  software  drops %s\n", e->dropped);
	if (*e->applied)
		printf("  software  applies %s\n", e->applied);
	if (!*e->dropped && !*e->applied)
		puts("  software  has nothing left to do");
}

static void add_words(struct json *json, const char *key, const char *words)
{
	char *copy = xstrdup(words), *rest = NULL;

	json_open_array(json, key);
	for (char *word = strtok_r(copy, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
		json_add_text(json, NULL, word);
	json_close(json);
	free(copy);
}

static void add_explanation(struct json *json, const struct explanation *e, unsigned int cpu)
{
	json_open_object(json, NULL);
	json_add_int(json, "cpu", cpu);
	json_add_text(json, "refused", e->refusal);
	if (e->reg.msr)
		json_add_register(json, "register", e->pmu, &e->reg);
	else
		json_add_null(json, "register");
	add_words(json, "recorded", e->recorded);
	add_words(json, "missed", e->missed);
	add_words(json, "software_drops", e->dropped);
	add_words(json, "software_applies", e->applied);
	json_close(json);
}

static bool same_lbr(const struct pmudbg_pmu_info *a, const struct pmudbg_pmu_info *b)
{
	return a->lbr_kind == b->lbr_kind && a->lbr_map == b->lbr_map && a->lbr_depth == b->lbr_depth;
}

static void explain_text(const struct lbr_stacks *all, u64 filter, const char *words)
{
	const struct lbr_stack *end = all->stacks + all->count;
	struct explanation explanation;

	for (const struct lbr_stack *stack = all->stacks, *next; stack < end; stack = next) {
		struct cpulist cpus = {};

		for (next = stack; next < end && same_lbr(&stack->cpu.pmu, &next->cpu.pmu); next++)
			cpulist_add(&cpus, next->cpu.cpu);
		work_out(&explanation, &stack->cpu.pmu, filter);
		print_explanation(&explanation, &cpus, words);
	}
}

static void explain_json(const struct lbr_stacks *all, u64 filter, const char *words)
{
	struct explanation explanation;
	struct json json;

	json_begin(&json, stdout, JSON_PRETTY);
	json_add_text(&json, "filter", words);
	json_open_array(&json, "cpus");
	for (size_t i = 0; i < all->count; i++) {
		work_out(&explanation, &all->stacks[i].cpu.pmu, filter);
		add_explanation(&json, &explanation, all->stacks[i].cpu.cpu);
	}
	json_close(&json);
	json_end(&json);
}

void explain_filter(const struct lbr_stacks *all, u64 filter, bool json)
{
	char words[PMUDBG_BR_WORDS_MAX];

	pmudbg_br_filter_format(filter, words);
	if (json)
		explain_json(all, filter, words);
	else
		explain_text(all, filter, words);
}
