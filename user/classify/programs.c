// SPDX-License-Identifier: GPL-2.0
#include "classify/programs.h"

/* Has every process's mappings, the newest on top. perf gives the kernel's this pid too. */
#define ANY_PROCESS	(-1)
#define KERNEL_MAPPING	"[kernel.kallsyms]"
#define PAGE_OFFSET	0xfffULL

#define for_each_program(program, programs) \
	array_for_each(program, (programs)->list, (programs)->count)

int programs_add(struct programs *programs, const char *path)
{
	struct program *program = array_push(programs->list, programs->count);
	const char *problem;

	program->image = image_new(path);
	program->real_path = realpath(path, NULL) ?: xstrdup(path);
	problem = image_load(program->image);
	return problem ? fail("cannot use %s: %s", path, problem) : 0;
}

void programs_free(struct programs *programs)
{
	for_each_program(program, programs) {
		image_free(program->image);
		free(program->real_path);
		free(program->stand_in_for);
	}
	free(programs->list);
	spaces_free(&programs->spaces);
}

struct program *programs_find(const struct programs *programs, const struct image *image)
{
	for_each_program(program, programs)
		if (program->image == image)
			return program;
	return NULL;
}

static bool ends_in_name_of(const char *path, size_t length, const char *other_path)
{
	const char *name = basename(other_path);
	size_t size = strlen(name);

	return size <= length && !memcmp(path + length - size, name, size) &&
	       (size == length || path[length - size - 1] == '/');
}

/* The folders differ from one machine to the next. */
static bool has_name(const struct program *program, const char *path, size_t length)
{
	return ends_in_name_of(path, length, program->real_path) ||
	       ends_in_name_of(path, length, program->image->path);
}

static bool has_layout(const struct image *image, const struct script_mmap *mmap)
{
	for (size_t i = 0; i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];
		u64 end = (segment->offset + segment->size + PAGE_OFFSET) & ~PAGE_OFFSET;

		if (mmap->offset == (segment->offset & ~PAGE_OFFSET) &&
		    mmap->length == end - mmap->offset &&
		    (image->is_movable || mmap->start == (segment->address & ~PAGE_OFFSET)))
			return true;
	}
	return false;
}

/* Whether @mmap is known to be of this very file. */
static bool is_mapped(struct program *program, const struct script_mmap *mmap)
{
	const char *build_id = program->image->build_id;
	bool named = has_name(program, mmap->path, strlen(mmap->path));

	if (!mmap->build_id || !*mmap->build_id || !build_id)
		return named;
	/* perf keeps the first 20 bytes. */
	if (!strncasecmp(mmap->build_id, build_id, min(strlen(build_id), (size_t)40)))
		return true;
	program->other_build |= named;
	return false;
}

static void identify(struct programs *programs, const struct script_mmap *mmap,
		     struct mapping *mapping)
{
	bool kernel = !strncmp(mmap->path, KERNEL_MAPPING, strlen(KERNEL_MAPPING));

	for_each_program(program, programs) {
		const struct segment *text = program->image->segments;

		/* In place of an offset perf gives the address of _text, which KASLR has moved. */
		if (kernel && pmudbg_is_kernel_address(text->address & mmap->offset)) {
			mapping->start = mmap->offset;
			mapping->offset = text->offset;
			mapping->image = program->image;
			return;
		}
		if (is_mapped(program, mmap)) {
			program->named = true;
			mapping->image = program->image;
			return;
		}
	}
	/* People rename what they copy. The guess holds only until the real name turns up. */
	for_each_program(program, programs) {
		if (!program->named && !mmap->build_id && mmap->path[0] == '/' &&
		    has_layout(program->image, mmap)) {
			program->stand_in_for = program->stand_in_for ?: xstrdup(mmap->path);
			mapping->image = program->image;
			mapping->guessed = true;
			return;
		}
	}
	/* Without its address, the kernel must not hide a vmlinux that lies where it was linked. */
	if (kernel)
		mapping->end = mapping->start;
	mapping->image = spaces_image(&programs->spaces, mmap->path);
}

static void add_mapping(struct programs *programs, int pid, const struct script_mmap *mmap)
{
	struct mapping mapping = {
		.start = mmap->start,
		.end = mmap->start + mmap->length,
		.offset = mmap->offset,
	};

	identify(programs, mmap, &mapping);
	spaces_add(&programs->spaces, pid, &mapping);
	spaces_add(&programs->spaces, ANY_PROCESS, &mapping);
	programs->has_mappings = true;
}

void programs_follow(struct programs *programs, const struct script_line *event)
{
	if (event->kind == SCRIPT_MMAP)
		add_mapping(programs, event->pid, &event->mmap);
	else if (event->kind == SCRIPT_FORK)
		spaces_fork(&programs->spaces, event->pid, event->parent);
	else if (event->kind == SCRIPT_EXEC)
		spaces_exec(&programs->spaces, event->pid);
	else if (event->kind == SCRIPT_EXIT)
		spaces_forget(&programs->spaces, event->pid);
}

int programs_pid(struct programs *programs, const struct script_line *sample)
{
	for (size_t i = 0; i < sample->number_count; i++)
		if (spaces_has_process(&programs->spaces, sample->numbers[i]))
			return sample->numbers[i];
	return ANY_PROCESS;
}

/* A child has mappings that only its parent's events tell of. */
static const struct mapping *find_mapping(struct programs *programs, int pid, u64 address)
{
	const struct mapping *mapping = spaces_mapping(&programs->spaces, pid, address);

	return mapping || pid == ANY_PROCESS ? mapping :
	       spaces_mapping(&programs->spaces, ANY_PROCESS, address);
}

static struct place locate_in(struct program *program, const struct mapping *mapping, u64 address,
			      const struct brstack_file *file)
{
	struct image *image = program->image;

	program->named = true;
	if (file->has_offset && image->is_movable)
		return (struct place){ image, image_address(image, file->offset) };
	if (mapping && mapping->image == image)
		return mapping_place(mapping, address);
	return (struct place){ image, address };
}

struct place programs_locate(struct programs *programs, int pid, u64 address,
			     const struct brstack_file *file)
{
	const struct mapping *mapping = find_mapping(programs, pid, address);
	bool has_file = file->path && !ends_in_name_of(file->path, file->length, "[unknown]");
	struct place nowhere = { NULL, address };
	size_t size;

	if (has_file)
		for_each_program(program, programs)
			if (!program->other_build && has_name(program, file->path, file->length))
				return locate_in(program, mapping, address, file);

	if (mapping && mapping->guessed && programs_find(programs, mapping->image)->named)
		return nowhere;
	if (mapping)
		return mapping_place(mapping, address);

	/* With nothing else to go by, a file lies where it was linked. */
	for_each_program(program, programs)
		if (image_text(program->image, address, &size) &&
		    !(has_file && (program->named || program->image->is_movable)))
			return (struct place){ program->image, address };
	return nowhere;
}
