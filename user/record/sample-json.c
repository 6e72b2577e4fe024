// SPDX-License-Identifier: GPL-2.0
/* Written by hand, since json-c would cost several times what taking the sample did. */
#include "branches/branch-io.h"
#include "core/put.h"
#include "core/term.h"
#include "record/sample-json.h"
#include "record/session.h"

/* The digits of a time that change from one sample to the next. */
#define LOW_DIGITS	7
#define LOW_RANGE	10000000

static bool same_task(const struct pmudbg_sample *a, const struct pmudbg_sample *b)
{
	return a->cpu == b->cpu && a->pid == b->pid && a->tid == b->tid &&
	       !memcmp(a->comm, b->comm, sizeof(a->comm));
}

static char *put_task(char *out, const struct pmudbg_sample *sample)
{
	char *comm = printable(sample->comm);

	out = put_decimal(put_literal(out, "{\"record\":\"sample\",\"cpu\":"), sample->cpu);
	out = put_decimal(put_literal(out, ",\"pid\":"), sample->pid);
	out = put_decimal(put_literal(out, ",\"tid\":"), sample->tid);
	out = put_json_name(put_literal(out, ",\"comm\":\""), comm);
	free(comm);
	return put_literal(out, "\",\"period\":");
}

/* Rewrites as little of the last line's head as it can. */
static void update_head(struct sample_json *json, const struct pmudbg_sample *sample)
{
	bool same = json->task_end && same_task(&json->last, sample);
	u32 low = sample->time % LOW_RANGE;

	if (!same)
		json->task_end = put_task(json->head, sample);

	if (same && json->last.period == sample->period && sample->time >= LOW_RANGE &&
	    json->last.time / LOW_RANGE == sample->time / LOW_RANGE) {
		char *end = json->end;

		for (int i = 1; i <= LOW_DIGITS; i++, low /= 10)
			end[-i] = (char)('0' + low % 10);
		return;
	}
	json->end = put_decimal(json->task_end, sample->period);
	json->end = put_decimal(put_literal(json->end, ",\"time\":"), sample->time);
	json->last = *sample;
}

/*
 * A kernel address keeps its meaning after the run, and reading kallsyms would
 * hold up the stream. So only one in user space is given its symbol.
 */
static char *put_symbol(char *out, const struct pmudbg_sample *sample, struct tracker *tracker)
{
	const struct symbol *symbol;
	struct place place;

	if (pmudbg_is_kernel_address(sample->ip))
		return out;
	place = tracker_find(tracker, (int)sample->pid, sample->ip);
	symbol = place_symbol(place);
	if (!symbol)
		return out;
	out = put_json_name(put_literal(out, "\",\"symbol\":\""), symbol->name);
	return put_hex(put_literal(out, "\",\"offset\":\""), place.address - symbol->start);
}

void sample_print_json(struct sample_json *json, const struct pmudbg_sample *sample,
		       struct tracker *tracker, FILE *out)
{
	const struct pmudbg_branch *branch = sample_branches(sample);
	char text[2 * SYMBOL_NAME_MAX + 2 * sizeof(json->head)], *end;
	int pid = (int)sample->pid;

	update_head(json, sample);
	end = mempcpy(text, json->head, json->end - json->head);
	end = put_symbol(put_hex(put_literal(end, ",\"ip\":\""), sample->ip), sample, tracker);
	if (sample->flags & PMUDBG_SAMPLE_F_ADDR)
		end = put_hex(put_literal(end, "\",\"addr\":\""), sample->addr);
	end = put_literal(end, "\",\"branches\":[");

	for (size_t i = 0; i < sample->branch_count; i++, branch++) {
		fwrite_unlocked(text, 1, end - text, out);
		branch_print_json(branch, tracker_find(tracker, pid, branch->from),
				  tracker_find(tracker, pid, branch->to), out);
		end = i + 1 < sample->branch_count ? put_literal(text, ",") : text;
	}
	end = put_literal(end, "]}\n");
	fwrite_unlocked(text, 1, end - text, out);
}
