// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "lib/branch.h"
#include "symbols/space.h"

struct process {
	int pid;
	void *mappings;
	const struct mapping *recent;
};

static int compare_pids(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return compare_numbers(a->pid, b->pid);
}

static int compare_paths(const void *left, const void *right)
{
	const struct image *a = left, *b = right;

	return strcmp(a->path, b->path);
}

/* Ranges that overlap are equal. Those in a tree never do. */
static int compare_ranges(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static void *tree_find(const void *key, void *const *tree, comparison_fn_t compare)
{
	void **node = tfind(key, tree, compare);

	return node ? *node : NULL;
}

static void free_process(void *process)
{
	tdestroy(((struct process *)process)->mappings, free);
	free(process);
}

static void free_image(void *image)
{
	image_free(image);
}

void spaces_free(struct spaces *spaces)
{
	tdestroy(spaces->processes, free_process);
	tdestroy(spaces->images, free_image);
	image_free(spaces->kernel);
}

struct image *spaces_image(struct spaces *spaces, const char *path)
{
	struct image key = { .path = (char *)path };
	struct image *image = tree_find(&key, &spaces->images, compare_paths);

	if (!image) {
		image = image_new(path);
		must(tsearch(image, &spaces->images, compare_paths));
	}
	return image;
}

static struct process *find_process(struct spaces *spaces, int pid)
{
	if (!spaces->recent || spaces->recent->pid != pid)
		spaces->recent = tree_find(&(struct process){ .pid = pid }, &spaces->processes,
					   compare_pids);
	return spaces->recent;
}

static struct process *get_process(struct spaces *spaces, int pid)
{
	struct process *process = find_process(spaces, pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		must(tsearch(process, &spaces->processes, compare_pids));
	}
	return process;
}

bool spaces_has_process(struct spaces *spaces, int pid)
{
	return find_process(spaces, pid);
}

/* Inserts the part of @mapping from @start to @end, if there is one. */
static void insert_part(struct process *process, const struct mapping *mapping, u64 start, u64 end)
{
	struct mapping *part;

	if (start >= end)
		return;
	part = xcalloc(1, sizeof(*part));
	*part = *mapping;
	part->offset += start - mapping->start;
	part->start = start;
	part->end = end;
	must(tsearch(part, &process->mappings, compare_ranges));
}

void spaces_add(struct spaces *spaces, int pid, const struct mapping *mapping)
{
	struct process *process = get_process(spaces, pid);
	struct mapping *old;

	if (mapping->start >= mapping->end)
		return;
	process->recent = NULL;
	while ((old = tree_find(mapping, &process->mappings, compare_ranges))) {
		tdelete(old, &process->mappings, compare_ranges);
		insert_part(process, old, old->start, mapping->start);
		insert_part(process, old, mapping->end, old->end);
		free(old);
	}
	insert_part(process, mapping, mapping->start, mapping->end);
}

void spaces_mmap(struct spaces *spaces, int pid, u64 start, u64 length, u64 offset,
		 const char *path)
{
	bool anonymous = !*path || !strcmp(path, "//anon");

	spaces_add(spaces, pid, &(struct mapping){
		.start = start,
		.end = start + length,
		.offset = offset,
		.image = anonymous ? NULL : spaces_image(spaces, path),
	});
}

bool spaces_read_proc(struct spaces *spaces, int pid)
{
	char *path = xasprintf("/proc/%d/maps", pid), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0;

	free(path);
	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		u64 start, end, offset;
		char mode[5];
		int name = 0;

		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%llx-%llx %4s %llx %*s %*s %n", &start, &end, mode, &offset,
			   &name) == 4 && name && strchr(mode, 'x'))
			spaces_mmap(spaces, pid, start, end - start, offset, line + name);
	}
	free(line);
	fclose(file);
	return true;
}

void spaces_forget(struct spaces *spaces, int pid)
{
	struct process *process = find_process(spaces, pid);

	if (!process)
		return;
	tdelete(process, &spaces->processes, compare_pids);
	free_process(process);
	spaces->recent = NULL;
}

void spaces_exec(struct spaces *spaces, int pid)
{
	spaces_forget(spaces, pid);
	get_process(spaces, pid);
}

static void inherit(const void *node, VISIT visit, void *child)
{
	const struct mapping *mapping = *(const struct mapping *const *)node;

	if (visit == postorder || visit == leaf)
		insert_part(child, mapping, mapping->start, mapping->end);
}

void spaces_fork(struct spaces *spaces, int child, int parent)
{
	const struct process *source;

	if (child == parent)	/* a new thread */
		return;
	spaces_exec(spaces, child);
	source = find_process(spaces, parent);
	if (source)
		twalk_r(source->mappings, inherit, get_process(spaces, child));
}

const struct mapping *spaces_mapping(struct spaces *spaces, int pid, u64 address)
{
	struct mapping key = { .start = address, .end = address + 1 };
	struct process *process = find_process(spaces, pid);

	if (!process || !key.end)
		return NULL;
	if (!process->recent || compare_ranges(&key, process->recent))
		process->recent = tree_find(&key, &process->mappings, compare_ranges);
	return process->recent;
}

struct place mapping_place(const struct mapping *mapping, u64 address)
{
	if (!mapping || !mapping->image)
		return (struct place){ NULL, address };
	return (struct place){
		mapping->image,
		image_address(mapping->image, address - mapping->start + mapping->offset),
	};
}

struct place spaces_find(struct spaces *spaces, int pid, u64 address)
{
	const struct mapping *mapping;

	if (pmudbg_is_kernel_address(address)) {
		spaces->kernel = spaces->kernel ?: image_new(IMAGE_KERNEL);
		return (struct place){ spaces->kernel, address };
	}

	/* A file that cannot be read still gives its name and the offset. */
	mapping = spaces_mapping(spaces, pid, address);
	if (mapping && mapping->image && !mapping->image->tried && mapping->image->path[0] == '/')
		image_load(mapping->image);
	return mapping_place(mapping, address);
}
