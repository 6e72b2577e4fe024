/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_ELF_SYMBOLS_H
#define PMUDBG_ELF_SYMBOLS_H

#include <elfutils/libdwfl.h>

#include "symbols/image.h"

/* The section called @name, with its header, or NULL. */
Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header);

/* Adds a loaded image's functions, labels and PLT entries to its table. */
void add_elf_symbols(struct image *image);

#endif /* PMUDBG_ELF_SYMBOLS_H */
