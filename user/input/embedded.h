/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a saved dump in text that may have a title, quoting or other JSON around it. */
#ifndef PMUDBG_INPUT_EMBEDDED_H
#define PMUDBG_INPUT_EMBEDDED_H

#include <json-c/json.h>

#include "core/lines.h"

/* Starts zeroed. */
struct embedded {
	struct json_tokener *tokener;	/* NULL outside a JSON object */
	bool is_dump;			/* this object has shown a dump's words */
	bool mid_line;
	unsigned long first_line;
	char prefix[128];		/* what stood before the opening brace */
	size_t prefix_length;
	size_t bytes, objects, commas;
};

/*
 * Takes what lines_next_part() returned. When that ends a dump, sets *@root,
 * which the caller frees. Reports a dump that is damaged or too large.
 */
int embedded_add_line(struct embedded *json, const struct lines *in, const char *line,
		      struct json_object **root);
/* Reports a dump that was cut off. */
int embedded_end(struct embedded *json, const struct lines *in);

#endif /* PMUDBG_INPUT_EMBEDDED_H */
