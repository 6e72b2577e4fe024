/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of trace and catch. */
#ifndef PMUDBG_TRACE_H
#define PMUDBG_TRACE_H

#include <linux/fs.h>

extern const struct file_operations pmudbg_incidents_fops;

/* Arms the triggers of the module's parameter. */
int pmudbg_catch_init(void);
void pmudbg_catch_exit(void);

#endif /* PMUDBG_TRACE_H */
