/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a branch ran from. Safe in any context, NMI included. */
#ifndef PMUDBG_TEXT_H
#define PMUDBG_TEXT_H

#include "lib/branch.h"

/* Whether @address lies in an executable page of the kernel or of a module. */
bool pmudbg_is_kernel_text(u64 address);

/*
 * Copies up to @size bytes of kernel text, or of the current task's memory, and
 * returns how many it could. Interrupts must be off.
 */
size_t pmudbg_read_text(u64 address, u8 *buf, size_t size);

/*
 * Gives @branch, recorded on this CPU, its type. @own_task says that a source
 * in user space is the current task's. Returns whether any text was read.
 */
bool pmudbg_classify_live(struct pmudbg_branch *branch, bool own_task);

void pmudbg_text_init(void);

#endif /* PMUDBG_TEXT_H */
