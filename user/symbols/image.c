// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/term.h"
#include "symbols/elf-symbols.h"

struct image *image_new(const char *path)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->path = xstrdup(path);
	return image;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	source_index_free(&image->sources);
	symtab_free(&image->symtab);
	dwfl_end(image->dwfl);
	free(image->segments);
	free(image->build_id);
	free(image->path);
	free(image);
}

static const char *open_module(struct image *image, Dwfl_Module **module)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct stat status;
	int fd;

	/* A recorded path may lead to a FIFO or a device by now, and opening those has effects. */
	if (!stat(image->path, &status) && !S_ISREG(status.st_mode))
		return "not a regular file";
	fd = open(image->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return strerror(errno);
	/* It may have been replaced in between. */
	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		close(fd);
		return "not a regular file";
	}

	image->dwfl = must(dwfl_begin(&callbacks));
	*module = dwfl_report_elf(image->dwfl, image->path, image->path, fd, 0, true);
	if (!*module) {
		close(fd);
		return dwfl_errmsg(-1);
	}
	dwfl_report_end(image->dwfl, NULL, NULL);
	return NULL;
}

static const char *read_segments(struct image *image, Elf *elf)
{
	size_t file_size, count = 0;
	const u8 *file = (const u8 *)elf_rawfile(elf, &file_size);
	GElf_Phdr header;

	elf_getphdrnum(elf, &count);
	for (size_t i = 0; file && i < count && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X) || !header.p_filesz)
			continue;
		if (header.p_offset > file_size || header.p_filesz > file_size - header.p_offset)
			return "the file is cut short";
		*array_push(image->segments, image->segment_count) = (struct segment){
			header.p_vaddr, header.p_offset, header.p_filesz, file + header.p_offset
		};
	}
	return image->segment_count ? NULL : "it holds no code; is it a debug file?";
}

static void read_build_id(struct image *image)
{
	const unsigned char *bits;
	GElf_Addr address;
	int length = dwfl_module_build_id(image->module, &bits, &address);

	if (length <= 0)
		return;
	image->build_id = xcalloc(length + 1, 2);
	for (size_t i = 0; i < (size_t)length; i++)
		sprintf(image->build_id + 2 * i, "%02x", bits[i]);
}

const char *image_load(struct image *image)
{
	Dwfl_Module *module = NULL;
	const char *problem = open_module(image, &module);
	GElf_Shdr section;
	GElf_Ehdr header;
	GElf_Addr bias;
	Elf *elf;

	image->tried = true;
	if (problem)
		return problem;
	elf = dwfl_module_getelf(module, &bias);
	if (!gelf_getehdr(elf, &header))
		return "not a valid ELF file";
	if (header.e_machine != EM_X86_64 && header.e_machine != EM_386)
		return "not x86 code";
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return "not a linked program or library";
	problem = read_segments(image, elf);
	if (problem)
		return problem;

	image->module = module;
	image->is_32bit = header.e_machine == EM_386;
	image->is_movable = header.e_type == ET_DYN;
	image->is_patched = find_section(elf, ".altinstructions", &section);
	read_build_id(image);
	return NULL;
}

const u8 *image_text(const struct image *image, u64 address, size_t *size)
{
	for (size_t i = 0; image && i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];
		u64 skipped = address - segment->address;

		if (skipped < segment->size) {
			*size = segment->size - skipped;
			return segment->text + skipped;
		}
	}
	*size = 0;
	return NULL;
}

u64 image_address(const struct image *image, u64 offset)
{
	for (size_t i = 0; i < image->segment_count; i++)
		if (offset - image->segments[i].offset < image->segments[i].size)
			return offset - image->segments[i].offset + image->segments[i].address;
	return offset;
}

int place_compare(struct place a, struct place b)
{
	return compare_numbers(a.address, b.address) ?:
	       strcmp(a.image ? a.image->path : "", b.image ? b.image->path : "");
}

const struct symbol *place_symbol(struct place place)
{
	struct image *image = place.image;

	if (!image)
		return NULL;
	if (!image->has_symtab) {
		if (image->module)
			add_elf_symbols(image);
		else if (!strcmp(image->path, IMAGE_KERNEL))
			symtab_add_kallsyms(&image->symtab, "/proc/kallsyms");
		symtab_sort(&image->symtab);
		image->has_symtab = true;
	}
	return symtab_find(&image->symtab, place.address);
}

char *place_name(struct place place)
{
	const struct symbol *symbol = place_symbol(place);
	char *file, *name;

	if (symbol && symbol->start == place.address)
		return xstrdup(symbol->name);
	if (symbol)
		return xasprintf("%s+0x%llx", symbol->name, place.address - symbol->start);
	if (!place.image || (s64)place.address < 0)
		return xasprintf("0x%llx", place.address);

	file = printable(basename(place.image->path));
	name = xasprintf("%s+0x%llx", file, place.address);
	free(file);
	return name;
}

char *place_source(struct place place)
{
	struct image *image = place.image;
	const char *path = NULL;
	char *safe, *source;
	int line;

	if (image && image->module)
		path = source_find(&image->sources, image->module, place.address, &line);
	if (!path)
		return NULL;
	safe = printable(path);
	source = xasprintf("%s:%d", safe, line);
	free(safe);
	return source;
}
