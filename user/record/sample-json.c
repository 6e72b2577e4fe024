// SPDX-License-Identifier: GPL-2.0
/* Written by hand, since json-c would cost several times what taking the sample did. */
#include "core/term.h"
#include "record/sample-json.h"
#include "record/session.h"
#include "symbols/branch-io.h"
#include "symbols/put.h"

static void update_head(struct sample_json *json, const struct pmudbg_sample *sample)
{
	const struct pmudbg_sample *last = &json->last;
	char *end, *comm;

	if (json->head_length && last->cpu == sample->cpu && last->pid == sample->pid &&
	    last->tid == sample->tid && !memcmp(last->comm, sample->comm, sizeof(last->comm)))
		return;

	comm = printable(sample->comm);
	end = put_decimal(put_literal(json->head, "{\"record\":\"sample\",\"cpu\":"), sample->cpu);
	end = put_decimal(put_literal(end, ",\"pid\":"), sample->pid);
	end = put_decimal(put_literal(end, ",\"tid\":"), sample->tid);
	end = put_json_name(put_literal(end, ",\"comm\":\""), comm);
	json->head_length = end - json->head;
	json->last = *sample;
	free(comm);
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
	end = mempcpy(text, json->head, json->head_length);
	end = put_decimal(put_literal(end, "\",\"time\":"), sample->time);
	end = put_decimal(put_literal(end, ",\"period\":"), sample->period);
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
