/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of sampling. */
#ifndef PMUDBG_RECORD_H
#define PMUDBG_RECORD_H

int pmudbg_record_init(void);
void pmudbg_record_exit(void);

#endif /* PMUDBG_RECORD_H */
