// SPDX-License-Identifier: GPL-2.0
#include "lib/branch-insn.h"
#include "symbols/elf-symbols.h"

Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			break;
	return section;
}

static void add_defined_symbols(struct image *image)
{
	int count = dwfl_module_getsymtab(image->module);

	for (int i = 1; i < count; i++) {
		GElf_Addr start, end, bias;
		struct symbol *symbol;
		GElf_Shdr section;
		const char *name;
		GElf_Word index;
		GElf_Sym sym;
		Elf *elf;

		name = dwfl_module_getsym_info(image->module, i, &sym, &start, &index, &elf, &bias);
		if (!name || !*name || GELF_ST_TYPE(sym.st_info) == STT_SECTION ||
		    !gelf_getshdr(elf_getscn(elf, index), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR))
			continue;

		/* A label has no size, and reaches to the next symbol in its section. */
		end = sym.st_size ? start + sym.st_size : section.sh_addr + bias + section.sh_size;
		symbol = symtab_add(&image->symtab, start, end, name);
		symbol->is_label = !sym.st_size;
		symbol->is_global = GELF_ST_BIND(sym.st_info) != STB_LOCAL;
	}
}

/* Adds to @slots the GOT entries that the relocations in a section fill with a symbol. */
static void add_got_slots(struct symtab *slots, Elf *elf, const char *section_name)
{
	GElf_Shdr header, symbols_header;
	Elf_Scn *section = find_section(elf, section_name, &header);
	Elf_Scn *symbols = section ? elf_getscn(elf, header.sh_link) : NULL;
	GElf_Rela rela;
	GElf_Sym sym;

	if (!gelf_getshdr(symbols, &symbols_header))
		return;
	for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &rela); i++) {
		const char *name = NULL;

		if (gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(rela.r_info), &sym))
			name = elf_strptr(elf, symbols_header.sh_link, sym.st_name);
		if (name && *name)
			symtab_add(slots, rela.r_offset, rela.r_offset + 1, name);
	}
}

/* The GOT entry that the PLT entry at @start jumps through, or 0. */
static u64 got_slot(const struct image *image, u64 start, u64 end)
{
	struct pmudbg_insn insn;

	for (u64 address = start; address < end; address += insn.length) {
		size_t size;
		const u8 *text = image_text(image, address, &size);
		s32 displacement;

		insn = pmudbg_insn_decode(text, size, true);
		if (!insn.length)
			break;
		if (insn.type == PMUDBG_BR_IND_JMP && insn.length >= 6) { /* jmp *disp(%rip) */
			memcpy(&displacement, text + insn.length - 4, sizeof(displacement));
			return address + insn.length + displacement;
		}
	}
	return 0;
}

static void add_plt_entries(struct image *image, Elf *elf, const char *section_name,
			    struct symtab *slots)
{
	GElf_Shdr plt;
	size_t size;
	u64 step;

	if (!find_section(elf, section_name, &plt) || !image_text(image, plt.sh_addr, &size))
		return;
	step = plt.sh_entsize == 8 ? 8 : 16;
	for (u64 done = 0; done < min(plt.sh_size, size); done += step) {
		u64 start = plt.sh_addr + done, end = start + step;
		const struct symbol *slot = symtab_find(slots, got_slot(image, start, end));
		char *name = slot ? xasprintf("%s@plt", slot->name) : NULL;

		if (name)
			symtab_add(&image->symtab, start, end, name);
		free(name);
	}
}

/* The busiest indirect jumps of most programs are in the PLT, which has no symbols. */
static void add_plt_symbols(struct image *image)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got" };
	struct symtab slots = {};
	GElf_Addr bias;
	Elf *elf = dwfl_module_getelf(image->module, &bias);

	add_got_slots(&slots, elf, ".rela.plt");
	add_got_slots(&slots, elf, ".rela.dyn");
	symtab_sort(&slots);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		add_plt_entries(image, elf, sections[i], &slots);
	symtab_free(&slots);
}

void add_elf_symbols(struct image *image)
{
	add_defined_symbols(image);
	if (!image->is_32bit)
		add_plt_symbols(image);
}
