// SPDX-License-Identifier: GPL-2.0
/* A row for each PMU, or for each run of like boxes, and a column for each modifier. */
#include "core/prose.h"
#include "core/term.h"
#include "probe/print.h"

#define NAME_WIDTH	26
#define CELL_WIDTH	7
#define CPUS_WIDTH	(80 - NAME_WIDTH - MODIFIERS * CELL_WIDTH)
#define NOTE_INDENT	4
#define LEGEND_INDENT	8

enum cell {
	CELL_UNKNOWN = OUTCOME_UNKNOWN,
	CELL_YES = OUTCOME_ACCEPTED,
	CELL_NO = OUTCOME_REJECTED,
	CELL_DENIED = OUTCOME_DENIED,
	CELL_IGNORED,
	CELLS,
};

static const struct {
	const char *text;
	enum style style;
	const char *legend;	/* followed by the modifiers that it was seen for */
} cells[CELLS] = {
	[CELL_UNKNOWN] = { "?", STYLE_DIM, NULL },
	[CELL_YES] = { "yes", STYLE_GOOD, NULL },
	[CELL_NO] = { "no", STYLE_BAD, "the PMU rejects it (EINVAL), for root too" },
	[CELL_DENIED] = { "denied", STYLE_WARN, "this user may not" },
	[CELL_IGNORED] = { "yes*", STYLE_DIM, "accepted and ignored" },
};

static enum cell cell_of(const struct pmu_probe *probe, int modifier)
{
	if (probe->ignored & BIT(modifier))
		return CELL_IGNORED;
	return (enum cell)probe->modifiers[modifier].outcome;
}

static unsigned long box_number(const char *name)
{
	return strtoul(name + pmu_family_length(name) + 1, NULL, 10);
}

/* Whether @b is the box after @a, and gave the same answers. */
static bool folds_into(const struct pmu_probe *a, const struct pmu_probe *b)
{
	const char *first = a->pmu->name, *second = b->pmu->name;
	size_t family = pmu_family_length(first);

	if (!first[family] || pmu_family_length(second) != family || !second[family] ||
	    strncmp(first, second, family) != 0 || box_number(second) != box_number(first) + 1)
		return false;
	if (memcmp(&a->pmu->cpus, &b->pmu->cpus, sizeof(a->pmu->cpus)) != 0 ||
	    !attempts_alike(&a->base, &b->base))
		return false;
	for (int i = 0; i < MODIFIERS; i++)
		if (!attempts_alike(&a->modifiers[i], &b->modifiers[i]))
			return false;
	return true;
}

static void print_name(const char *first, const char *last)
{
	char *name = printable(first);
	int width;

	if (first == last)
		width = printf("%s", name);
	else
		width = printf("%.*s_{%lu..%lu}", (int)pmu_family_length(name), name,
			       box_number(first), box_number(last));
	if (width >= NAME_WIDTH) {
		putchar('\n');
		width = 0;
	}
	printf("%*s", NAME_WIDTH - width, "");
	free(name);
}

static void print_cpus(const struct cpulist *list)
{
	char *cpus = cpulist_format(list);

	if (strlen(cpus) <= CPUS_WIDTH) {
		puts(*cpus ? cpus : "none");
	} else {
		printf("%u:\n", cpulist_count(list));
		print_folded(NOTE_INDENT, "", cpus);
	}
	free(cpus);
}

/* What the cells and their legend leave unsaid. */
static void print_notes(const struct pmu_probe *probe)
{
	char *reason = probe_unknown_reason(probe);

	if (reason)
		print_folded(NOTE_INDENT, "", reason);
	free(reason);

	for (int i = 0; i < MODIFIERS; i++) {
		const struct attempt *attempt = &probe->modifiers[i];

		if (attempt->error && attempt->error != EINVAL && attempt->outcome != OUTCOME_DENIED)
			printf("%*s%s gives %s\n", NOTE_INDENT, "", modifier_names[i],
			       errno_name(attempt->error));
	}
}

static void print_row(const struct pmu_probe *first, const struct pmu_probe *last,
		      unsigned int seen[CELLS])
{
	print_name(first->pmu->name, last->pmu->name);
	for (int i = 0; i < MODIFIERS; i++) {
		enum cell cell = cell_of(first, i);

		seen[cell] |= BIT(i);
		printf("%s%-*s%s", style(cells[cell].style), CELL_WIDTH, cells[cell].text,
		       style(STYLE_RESET));
	}
	print_cpus(&first->pmu->cpus);
	print_notes(first);
}

static void print_legend(enum cell cell, unsigned int modifiers)
{
	char *names = NULL, *text;

	for (int i = 0; i < MODIFIERS; i++)
		if (modifiers & BIT(i))
			list_append(&names, ", ", modifier_names[i]);
	text = xasprintf("%s: %s", cells[cell].legend, names);
	print_folded(LEGEND_INDENT, cells[cell].text, text);
	free(text);
	free(names);
}

void probe_print_matrix(const struct probe_report *report)
{
	const struct pmu_probe *end = report->pmus + report->count;
	unsigned int seen[CELLS] = {};

	printf("%s%-*s%s", style(STYLE_BOLD), NAME_WIDTH - (int)strlen("exclude_ "), "PMU", "exclude_ ");
	for (int i = 0; i < MODIFIERS; i++)
		printf("%-*s", CELL_WIDTH, modifier_names[i] + strlen("exclude_"));
	printf("CPUs%s\n", style(STYLE_RESET));

	for (const struct pmu_probe *first = report->pmus, *last; first < end; first = last + 1) {
		for (last = first; last + 1 < end && folds_into(last, last + 1); last++)
			;
		print_row(first, last, seen);
	}

	if (seen[CELL_NO] | seen[CELL_DENIED] | seen[CELL_IGNORED])
		putchar('\n');
	for (enum cell cell = 0; cell < CELLS; cell++)
		if (seen[cell] && cells[cell].legend)
			print_legend(cell, seen[cell]);
}
