/* SPDX-License-Identifier: GPL-2.0 */
/* Colour, and outside text made safe to show. */
#ifndef PMUDBG_TERM_H
#define PMUDBG_TERM_H

#include <stdio.h>

enum style {
	STYLE_RESET,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_WARN,
	STYLE_BAD,
};

/* An escape sequence; empty unless stdout is a terminal and NO_COLOR is unset. */
const char *style(enum style which);

/*
 * Task names, paths and symbols come from outside. These write control
 * characters and bytes that are not UTF-8 as \xNN.
 */
char *printable(const char *text);
void put_printable(const char *text, FILE *out);

#endif /* PMUDBG_TERM_H */
