// SPDX-License-Identifier: GPL-2.0
/* What the user is told about a filter. */
#include "core/term.h"
#include "record/filter.h"

/* How much of a long filter is shown on each side of an error. */
#define CONTEXT_BYTES	100

static int count_characters(const char *start, const char *end)
{
	int count = 0;

	for (; start < end; start++)
		count += (*start & 0xc0) != 0x80;
	return count;
}

static int report_error(const char *text, const struct filter_error *error)
{
	size_t before = min((size_t)(error->position - text), (size_t)CONTEXT_BYTES);
	char *shown = must(strndup(error->position - before, before + CONTEXT_BYTES));
	char *indent;

	notice("--filter, column %d: %s", count_characters(text, error->position) + 1,
	       error->message);
	fputs("  ", stderr);
	put_printable(shown, stderr);

	shown[before] = '\0';
	indent = printable(shown);
	fprintf(stderr, "\n  %*s^\n", count_characters(indent, strchr(indent, '\0')), "");
	free(indent);
	free(shown);
	return -1;
}

int filter_option(struct filter *filter, const char *text)
{
	struct filter_error error;

	if (!filter_parse(filter, text, &error))
		return report_error(text, &error);

	for (unsigned int i = 0; i < filter->program.count; i++) {
		const struct filter_source *source = &filter->sources[i];

		if (source->foreign_constant)
			notice("--filter: '%.*s' is not a constant of %.*s; comparing with its value, %llu",
			       source->value.length, source->value.start, source->term.length,
			       source->term.start, filter->program.comparisons[i].value);
	}
	return 0;
}

static const char *who_supplies(enum pmudbg_term term)
{
	switch (term) {
	case PMUDBG_TERM_PHYS_ADDR:
	case PMUDBG_TERM_CODE_PGSZ:
	case PMUDBG_TERM_DATA_PGSZ:
		return "the kernel works it out only for perf's own buffers, so use 'perf record'";
	case PMUDBG_TERM_ADDR:
		return "it needs page-faults, or a precise memory event such as mem-loads:p";
	case PMUDBG_TERM_TXN:
	case PMUDBG_TERM_WEIGHT3:
		return "it needs a precise Intel event, such as cycles:p";
	default:
		return "it needs a precise memory event, such as mem-loads:p";
	}
}

int filter_require_terms(const struct filter *filter, u32 supplied, const char *event)
{
	for (unsigned int i = 0; i < filter->program.count; i++) {
		enum pmudbg_term term = filter->program.comparisons[i].term;
		struct span name = filter->sources[i].term;

		if (!(supplied & BIT(term)))
			return fail("--filter: the event %s cannot supply '%.*s': %s", event,
				    name.length, name.start, who_supplies(term));
	}
	return 0;
}

char *filter_clause_text(const struct filter *filter, unsigned int clause)
{
	const char *start = NULL, *end = NULL;

	for (unsigned int i = 0; i < filter->program.count; i++) {
		if (filter->program.comparisons[i].clause != clause)
			continue;
		start = start ?: filter->sources[i].term.start;
		end = filter->sources[i].end;
	}
	return xasprintf("%.*s", (int)(end - start), start);
}
