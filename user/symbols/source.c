// SPDX-License-Identifier: GPL-2.0
/*
 * libdw's own searches need .debug_aranges, which clang leaves out, and walk a whole
 * compilation unit for each address. So units and functions are indexed here.
 */
#include <dwarf.h>
#include <libdeflate.h>
#include <sys/mman.h>

#include "core/term.h"
#include "symbols/elf-symbols.h"
#include "symbols/source.h"

/* No deflate stream does better. */
#define MAX_RATIO	1032
#define HUGE_PAGE	(2 << 20)

/* The address ranges of a file's units, or of a unit's functions. */
struct source_index {
	struct range {
		Dwarf_Addr start, end;
		Dwarf_Die die;
		struct source_index *functions;
	} *ranges;
	size_t count;
	Dwarf_Addr bias;
	bool starts_at_zero;
	void **inflated;	/* the contents of sections */
	size_t inflated_count;
};

static int compare_starts(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return compare_numbers(a->start, b->start);
}

static int compare_address(const void *key, const void *member)
{
	const struct range *range = member;
	const u64 *address = key;

	return (*address >= range->end) - (*address < range->start);
}

static int add_ranges(Dwarf_Die *die, void *data)
{
	struct source_index *index = data;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	/* The linker moves the ranges of functions that it discards to 0. */
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		if ((start || index->starts_at_zero) && start < end)
			*array_push(index->ranges, index->count) =
				(struct range){ start, end, *die, NULL };
	return DWARF_CB_OK;
}

/* Faulting in small pages would take as long as inflating into them. */
static void *allocate_huge(size_t size)
{
	void *memory;

	if (size < HUGE_PAGE / 2)
		return malloc(size);
	size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
	memory = aligned_alloc(HUGE_PAGE, size);
	if (memory)
		madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

static void *inflate_section(Elf_Scn *section, GElf_Shdr *header)
{
	size_t skipped = sizeof(Elf64_Chdr);
	struct libdeflate_decompressor *inflater;
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Chdr packed;
	void *plain;

	if (!data || !gelf_getchdr(section, &packed) || packed.ch_type != ELFCOMPRESS_ZLIB ||
	    packed.ch_size / MAX_RATIO > data->d_size)
		return NULL;
	plain = allocate_huge(packed.ch_size);
	inflater = must(libdeflate_alloc_decompressor());
	if (plain && !libdeflate_zlib_decompress(inflater, (char *)data->d_buf + skipped,
						 data->d_size - skipped, plain, packed.ch_size, NULL)) {
		*data = (Elf_Data){ plain, ELF_T_BYTE, EV_CURRENT, packed.ch_size, 0, 1 };
		header->sh_flags &= ~SHF_COMPRESSED;
		header->sh_size = packed.ch_size;
		gelf_update_shdr(section, header);
	}
	libdeflate_free_decompressor(inflater);
	return plain;
}

/*
 * libdw would inflate every section of a distribution's debug file with zlib, which for glibc
 * takes longer than classifying millions of records. libdeflate is three times as fast, and
 * where variables and macros are is of no use here.
 */
static void prepare_sections(const struct image *image, struct source_index *index)
{
	static const char *const unused[] = { ".debug_loc", ".debug_mac", ".debug_frame" };
	Elf_Scn *section = NULL;
	GElf_Addr address;
	GElf_Shdr header;
	Elf *elf = NULL;
	GElf_Sym sym;

	/* The file that has the symbols has the DWARF too. libdwfl relocates a module's. */
	if (image->kind == IMAGE_MODULE ||
	    !dwfl_module_getsym_info(image->module, 1, &sym, &address, NULL, &elf, NULL))
		return;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = section_name(elf, &header);

		for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
			if (starts_with(name, unused[i]))
				header.sh_type = SHT_NOBITS;
		if (header.sh_type == SHT_NOBITS)
			gelf_update_shdr(section, &header);
		else if (header.sh_flags & SHF_COMPRESSED && starts_with(name, ".debug_") &&
			 gelf_getclass(elf) == ELFCLASS64)
			*array_push(index->inflated, index->inflated_count) =
				inflate_section(section, &header);
	}
}

static void add_units(const struct image *image, struct source_index *index)
{
	Dwarf_Die *unit = NULL;

	if (!image_is_intact(image))
		return;
	prepare_sections(image, index);
	while ((unit = dwfl_module_nextcu(image->module, unit, &index->bias)))
		add_ranges(unit, index);
}

/* Of the functions of @unit, or without one of the units of @image. */
static struct source_index *make_index(const struct image *image, Dwarf_Die *unit)
{
	struct source_index *index = xcalloc(1, sizeof(*index));

	index->starts_at_zero = image->kind == IMAGE_MODULE;
	if (unit)
		dwarf_getfuncs(unit, add_ranges, index, 0);
	else
		add_units(image, index);
	if (index->count)
		qsort(index->ranges, index->count, sizeof(*index->ranges), compare_starts);
	return index;
}

static struct range *find_range(const struct source_index *index, u64 address)
{
	if (!index->count)
		return NULL;
	return bsearch(&address, index->ranges, index->count, sizeof(struct range),
		       compare_address);
}

/* Also moves @place to the address that the debug file has for it. */
static struct range *find_unit(struct place *place)
{
	struct image *image = place->image;

	if (!image || !image->module)
		return NULL;
	if (!image->sources)
		image->sources = make_index(image, NULL);
	place->address -= image->sources->bias;
	return find_range(image->sources, place->address);
}

static char *format_source(const char *path, u64 line)
{
	char *safe, *source;

	if (!path || !line)
		return NULL;
	safe = printable(path);
	source = xasprintf("%s:%llu", safe, line);
	free(safe);
	return source;
}

char *place_source(struct place place)
{
	struct range *unit = find_unit(&place);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, place.address) : NULL;
	int line;

	if (!row || dwarf_lineno(row, &line))
		return NULL;
	return format_source(dwarf_linesrc(row, NULL, NULL), line);
}

static struct inline_frame describe_frame(Dwarf_Die *unit, Dwarf_Die *die)
{
	struct inline_frame frame = {};
	Dwarf_Word file, line;
	Dwarf_Attribute attr;
	Dwarf_Files *files;
	const char *name;

	name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attr));
	if (!name)
		name = dwarf_diename(die);
	if (name)
		frame.function = symbol_shown_name(name);
	if (!dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attr), &file) &&
	    !dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attr), &line) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		frame.call_site = format_source(dwarf_filesrc(files, file, NULL, NULL), line);
	return frame;
}

/* Moves @die to its child that holds @address. */
static bool descend(Dwarf_Die *die, u64 address)
{
	if (dwarf_child(die, die))
		return false;
	while (dwarf_haspc(die, address) <= 0)
		if (dwarf_siblingof(die, die))
			return false;
	return true;
}

size_t place_inlines(struct place place, struct inline_frame frames[MAX_INLINE_DEPTH])
{
	struct range *unit = find_unit(&place), *function;
	size_t count = 0;
	Dwarf_Die die;

	if (!unit)
		return 0;
	if (!unit->functions)
		unit->functions = make_index(place.image, &unit->die);
	function = find_range(unit->functions, place.address);
	if (!function)
		return 0;

	die = function->die;
	while (count < MAX_INLINE_DEPTH && descend(&die, place.address))
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			frames[count++] = describe_frame(&unit->die, &die);
	return count;
}

static void free_ranges(struct source_index *index)
{
	if (!index)
		return;
	array_for_each(plain, index->inflated, index->inflated_count)
		free(*plain);
	free(index->inflated);
	free(index->ranges);
	free(index);
}

void source_index_free(struct source_index *index)
{
	for (size_t i = 0; index && i < index->count; i++)
		free_ranges(index->ranges[i].functions);
	free_ranges(index);
}
