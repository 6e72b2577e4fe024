/* SPDX-License-Identifier: GPL-2.0 */
/* A program, a library or the kernel: its text, symbols and source lines. */
#ifndef PMUDBG_IMAGE_H
#define PMUDBG_IMAGE_H

#include "symbols/source.h"
#include "symbols/symtab.h"

#define IMAGE_KERNEL	"[kernel]"

/* An executable segment. */
struct segment {
	u64 address, offset, size;
	const u8 *text;
};

/* Addresses are the file's own, as objdump shows them. Only the path is set until it loads. */
struct image {
	char *path;
	char *build_id;		/* in hex; NULL if it has none */
	bool is_32bit;
	bool is_movable;	/* a library or a position-independent program */
	bool is_patched;	/* a kernel, which rewrites its text at boot */
	struct segment *segments;
	size_t segment_count;

	bool tried;		/* image_load() has been called */
	struct Dwfl *dwfl;
	struct Dwfl_Module *module;
	bool has_symtab;
	struct symtab symtab;
	struct source_index sources;
};

/* An image with only a name. The one named IMAGE_KERNEL has the symbols of /proc/kallsyms. */
struct image *image_new(const char *path);
/* Opens the ELF file at its path. Returns NULL, or why it cannot be used. */
const char *image_load(struct image *image);
void image_free(struct image *image);

/* The bytes from @address to the end of its segment; NULL and 0 outside the text. */
const u8 *image_text(const struct image *image, u64 address, size_t *size);
/* The address of the text at a file offset; the offset itself if there is none. */
u64 image_address(const struct image *image, u64 offset);

/* An address in an image or, with no image, a bare one. */
struct place {
	struct image *image;
	u64 address;
};

static inline bool place_same(struct place a, struct place b)
{
	return a.address == b.address && a.image == b.image;
}

/* An order that is the same in every run. */
int place_compare(struct place a, struct place b);
/* NULL if no symbol covers @place. */
const struct symbol *place_symbol(struct place place);
/* "main+0x1c", "libc.so.6+0x29d90" or "0x7f0012345678", safe to print. Free it. */
char *place_name(struct place place);
/* "src/main.c:12", safe to print, or NULL. Free it. */
char *place_source(struct place place);

#endif /* PMUDBG_IMAGE_H */
