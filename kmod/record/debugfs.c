// SPDX-License-Identifier: GPL-2.0
/* The debugfs file "sessions": what each session asks for, and its counts. */
#include <linux/pid.h>
#include <linux/slab.h>

#include "kmod/debugfs.h"
#include "kmod/record/session.h"
#include "lib/branch-filter.h"

static void show_event(struct seq_file *m, const struct pmudbg_request *request)
{
	for (unsigned int i = 0; i < request->attr_count; i++) {
		const struct perf_event_attr *attr = &request->attrs[i];

		seq_printf(m, "  event:    type %u config 0x%llx %s %llu\n", attr->type,
			   attr->config, attr->freq ? "frequency" : "period", attr->sample_period);
	}
}

static void show_target(struct seq_file *m, const struct pmudbg_request *request)
{
	if (!request->pid_count) {
		seq_printf(m, "  cpus:     %*pbl\n", cpumask_pr_args(&request->cpus));
		return;
	}
	seq_puts(m, "  pids:     ");
	for (unsigned int i = 0; i < request->pid_count; i++)
		seq_printf(m, "%d%c", request->pids[i], i + 1 < request->pid_count ? ',' : '\n');
}

/* The text is only the owner's word. This is what the handler evaluates. */
static void show_clause(struct seq_file *m, const struct pmudbg_sample_filter *filter,
			unsigned int clause, u64 dropped)
{
	const char *separator = "  clause:   ";

	for (unsigned int i = 0; i < filter->count; i++) {
		const struct pmudbg_comparison *comparison = &filter->comparisons[i];

		if (comparison->clause != clause)
			continue;
		seq_printf(m, "%s%s %s 0x%llx", separator, pmudbg_term_names[comparison->term],
			   pmudbg_op_names[comparison->op], comparison->value);
		separator = " || ";
	}
	seq_printf(m, " (dropped %llu)\n", dropped);
}

int pmudbg_session_show(struct pmudbg_stream *stream, struct seq_file *m)
{
	struct pmudbg_session *session = pmudbg_session_of(stream);
	struct pmudbg_status *status = pmudbg_session_status(session);
	const struct pmudbg_request *request = &session->request;
	char words[PMUDBG_BR_WORDS_MAX];

	if (!status)
		return -ENOMEM;

	seq_printf(m, "session of pid %d\n", pid_vnr(stream->owner));
	show_event(m, request);
	show_target(m, request);
	if (request->branch_filter)
		seq_printf(m, "  branches: %s%s\n",
			   pmudbg_br_filter_format(request->branch_filter, words),
			   request->thunks ? " (thunks folded)" : "");
	if (request->filter_text) {
		seq_puts(m, "  filter:   ");
		pmudbg_seq_text(m, request->filter_text);
		seq_putc(m, '\n');
	}
	for (unsigned int i = 0; i < status->clause_count; i++)
		show_clause(m, &request->filter, i, status->counts.dropped[i]);
	seq_printf(m, "  samples:  seen %llu kept %llu filtered %llu lost %llu\n", status->seen,
		   status->counts.kept, status->filtered, status->counts.lost);
	kfree(status);
	return 0;
}
