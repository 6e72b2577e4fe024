/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_RECORD_SAMPLE_JSON_H
#define PMUDBG_RECORD_SAMPLE_JSON_H

#include <linux/pmudbg.h>

#include "record/tracker.h"

/* Starts zeroed. A task's samples come in runs, so the start of the last line is kept. */
struct sample_json {
	struct pmudbg_sample last;
	char head[256];
	char *task_end, *end;	/* in @head */
};

void sample_print_json(struct sample_json *json, const struct pmudbg_sample *sample,
		       struct tracker *tracker, FILE *out);

#endif /* PMUDBG_RECORD_SAMPLE_JSON_H */
