// SPDX-License-Identifier: GPL-2.0
/* A kernel module is not linked, so its text is put together as the kernel's loader does it. */
#include "symbols/elf-symbols.h"

/* Makes a branch miss any target, so that its record gets no type. */
#define NO_TARGET	0x7fffffff

void module_lay_out(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	u64 address = 0;

	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		u64 alignment = header.sh_addralign ?: 1;

		if (header.sh_type != SHT_PROGBITS || !(header.sh_flags & SHF_EXECINSTR) ||
		    starts_with(section_name(image->elf, &header), ".init"))
			continue;
		address = (address + alignment - 1) & -alignment;
		*array_push(image->segments, image->segment_count) = (struct segment){
			address, header.sh_offset, header.sh_size, elf_ndxscn(section), NULL
		};
		address += header.sh_size;
	}
}

const struct segment *module_segment(const struct image *image, size_t section)
{
	array_for_each(segment, image->segments, image->segment_count)
		if (segment->section == section)
			return segment;
	return NULL;
}

static void apply(const struct image *image, const struct segment *segment, u8 *text,
		  const GElf_Rela *rela, const GElf_Sym *sym, const char *name)
{
	const struct segment *target = module_segment(image, sym->st_shndx);
	u64 type = GELF_R_TYPE(rela->r_info);
	u32 value = MODULE_EXTERNAL;

	if ((type != R_X86_64_PC32 && type != R_X86_64_PLT32) || rela->r_offset > segment->size ||
	    segment->size - rela->r_offset < sizeof(value))
		return;
	/* The loader may turn a branch to a thunk into the branch that it stands for. */
	if (name && is_thunk_name(name))
		value = NO_TARGET;
	else if (target)
		value = target->address + sym->st_value + rela->r_addend - segment->address -
			rela->r_offset;
	memcpy(text + rela->r_offset, &value, sizeof(value));
}

void module_relocate(const struct image *image, const struct segment *segment, u8 *text)
{
	GElf_Shdr header, symbols_header;
	Elf_Scn *section = NULL, *symbols;
	Elf *elf = image->elf;
	GElf_Rela rela;
	GElf_Sym sym;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		symbols = elf_getscn(elf, header.sh_link);
		if (header.sh_type != SHT_RELA || header.sh_info != segment->section ||
		    !gelf_getshdr(symbols, &symbols_header))
			continue;
		for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &rela); i++)
			if (gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(rela.r_info), &sym))
				apply(image, segment, text, &rela, &sym,
				      elf_strptr(elf, symbols_header.sh_link, sym.st_name));
	}
}
