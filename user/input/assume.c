// SPDX-License-Identifier: GPL-2.0
#include "core/prose.h"
#include "input/assume.h"

#define MAX_ASSUMPTIONS	64

void assume(struct snapshot *about, const char *fmt, ...)
{
	char text[400];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	for (size_t i = 0; i < about->nr_assumptions; i++)
		if (!strcmp(about->assumptions[i], text))
			return;
	if (about->nr_assumptions < MAX_ASSUMPTIONS)
		*array_push(about->assumptions, about->nr_assumptions) = xstrdup(text);
}

void print_assumptions(const struct snapshot *about)
{
	if (about->nr_assumptions)
		puts("\nAssumed:");
	for (size_t i = 0; i < about->nr_assumptions; i++)
		print_folded(4, "  -", about->assumptions[i]);
}
