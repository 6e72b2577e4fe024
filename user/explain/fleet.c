// SPDX-License-Identifier: GPL-2.0
/*
 * Files with the same digest are twins, which takes no comparing. Others may still be alike, since
 * what one did not save is no difference. That is not transitive, so twins join a group only if
 * they are like all that are in it, and those that know most choose first.
 */
#include <search.h>
#include <sys/stat.h>

#include "explain/fleet.h"

/* Past this, a file is read again when it is needed. */
#define MAX_HELD	(48 << 20)
/* So that time stays linear, twins try only the largest groups. */
#define MAX_TRIED	8

struct twins {
	u64 digest;
	struct fleet_file *first;
	size_t nr_files;
	enum fact_set kind;
	unsigned int knowledge;
	struct profile *profile;	/* NULL while it is not in memory */
	bool held;
	struct fleet_group *group;
	struct twins *next;		/* of that group */
};

static int compare_digests(const void *a, const void *b)
{
	return compare_numbers(((const struct twins *)a)->digest, ((const struct twins *)b)->digest);
}

static void leave_out(struct fleet *fleet, struct fleet_file *file)
{
	file->left_out = true;
	file->twins = NULL;
	unreadable_add(&fleet->unreadable, file->path);
}

static struct profile *read_profile(struct fleet *fleet, const char *path)
{
	struct profile *profile = NULL;
	struct snapshot snap = {};

	if (!fleet->read(fleet->data, path, &snap)) {
		profile = xcalloc(1, sizeof(*profile));
		profile_make(profile, &snap, fleet->flags);
	}
	snapshot_free(&snap);
	return profile;
}

static void drop(struct profile **profile)
{
	if (*profile)
		profile_free(*profile);
	free(*profile);
	*profile = NULL;
}

static unsigned int knowledge_of(const struct snapshot *snap)
{
	unsigned int known = (snap->source == SOURCE_MODULE) + !!snap->facts.set + snap->units_known;

	for (enum setting which = 0; which < NR_SETTINGS; which++)
		known += !!changes_setting(snap, which);
	return known;
}

static bool can_be_read_again(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode);
}

static void add_file(struct fleet *fleet, struct fleet_file *file)
{
	struct profile *profile = read_profile(fleet, file->path);
	struct twins *twins;
	char *stuck;

	if (!profile) {
		leave_out(fleet, file);
		return;
	}
	stuck = cpulist_unresponsive(&profile->snap.unresponsive);
	if (stuck)
		notice("%s: %s, so not every PMU was compared", file->path, stuck);
	fleet->unresponsive |= !!stuck;
	free(stuck);

	twins = tree_find(&(struct twins){ .digest = profile->digest }, &fleet->by_digest, compare_digests);
	if (!twins) {
		twins = xcalloc(1, sizeof(*twins));
		*twins = (struct twins){
			.digest = profile->digest,
			.first = file,
			.kind = changes_kind_of(&profile->snap),
			.knowledge = knowledge_of(&profile->snap),
			.held = fleet->held < MAX_HELD || !can_be_read_again(file->path),
		};
		*array_push(fleet->twins, fleet->nr_twins) = twins;
		xcheck(tsearch(twins, &fleet->by_digest, compare_digests));
	}
	if (twins->held && !twins->profile) {
		fleet->held += profile_size(profile);
		twins->profile = profile;
	} else {
		drop(&profile);
	}
	twins->nr_files++;
	file->twins = twins;
}

/* NULL if the file is no longer what it was. */
static const struct profile *load(struct fleet *fleet, struct twins *twins)
{
	if (twins->profile || twins->first->left_out)
		return twins->profile;
	twins->profile = read_profile(fleet, twins->first->path);
	if (twins->profile && twins->profile->digest != twins->digest) {
		drop(&twins->profile);
		failure_set("%s changed while it was compared; compare again", twins->first->path);
	}
	if (!twins->profile)
		leave_out(fleet, twins->first);
	return twins->profile;
}

static void unload(struct twins *twins)
{
	if (!twins->held)
		drop(&twins->profile);
}

/* A dump and a result of verify have nothing to compare, so the kind of most files is kept. */
static void keep_one_kind(struct fleet *fleet)
{
	size_t counts[FACTS_FIT + 1] = {};
	enum fact_set most = FACTS_SYSFS;

	array_for_each(file, fleet->files, fleet->nr_files)
		if (file->twins && ++counts[file->twins->kind] > counts[most])
			most = file->twins->kind;
	array_for_each(file, fleet->files, fleet->nr_files) {
		if (!file->twins || file->twins->kind == most)
			continue;
		file->twins->nr_files = 0;
		failure_set("%s is %s, and cannot be compared with %s", file->path,
			    changes_kind_name(file->twins->kind), changes_kind_name(most));
		leave_out(fleet, file);
	}
}

/* Those that it is compared with stay in memory, as the largest groups are few. */
static bool fits(struct fleet *fleet, const struct fleet_group *group, struct twins *twins)
{
	unsigned int tried = 0;

	for (struct twins *member = group->twins; member; member = member->next)
		if (++tried > 4 * MAX_TRIED || !load(fleet, member) || !load(fleet, twins) ||
		    !profiles_alike(member->profile, twins->profile, fleet->flags, &fleet->uncertain))
			return false;
	return true;
}

static void place(struct fleet *fleet, struct twins *twins)
{
	size_t tried = min(fleet->nr_groups, (size_t)MAX_TRIED), i = 0;
	struct twins **last;

	while (i < tried && !fits(fleet, fleet->groups[i], twins))
		i++;
	unload(twins);
	if (i == tried) {
		i = fleet->nr_groups;
		*array_push(fleet->groups, fleet->nr_groups) = xcalloc(1, sizeof(**fleet->groups));
	}
	twins->group = fleet->groups[i];
	twins->group->nr_files += twins->nr_files;
	for (last = &twins->group->twins; *last; last = &(*last)->next)
		;
	*last = twins;

	for (; i && fleet->groups[i - 1]->nr_files < twins->group->nr_files; i--)
		fleet->groups[i] = fleet->groups[i - 1];
	fleet->groups[i] = twins->group;
}

static int compare_turns(const void *left, const void *right)
{
	const struct twins *a = *(struct twins *const *)left, *b = *(struct twins *const *)right;

	return compare_numbers(b->knowledge, a->knowledge) ?: compare_numbers(b->nr_files, a->nr_files) ?:
	       (int)(a->first - b->first);
}

static int compare_groups(const void *left, const void *right)
{
	const struct fleet_group *a = *(struct fleet_group *const *)left, *b = *(struct fleet_group *const *)right;

	return compare_numbers(b->nr_files, a->nr_files) ?: (int)(a->twins->first - b->twins->first);
}

void fleet_read(struct fleet *fleet, char *const *paths, size_t count)
{
	fleet->files = xcalloc(count, sizeof(*fleet->files));
	fleet->nr_files = count;
	for (size_t i = 0; i < count; i++) {
		fleet->files[i].path = paths[i];
		add_file(fleet, &fleet->files[i]);
	}
	keep_one_kind(fleet);

	if (fleet->twins)
		qsort(fleet->twins, fleet->nr_twins, sizeof(*fleet->twins), compare_turns);
	array_for_each(twins, fleet->twins, fleet->nr_twins)
		if ((*twins)->nr_files)
			place(fleet, *twins);
	if (fleet->groups)
		qsort(fleet->groups, fleet->nr_groups, sizeof(*fleet->groups), compare_groups);

	for (struct fleet_file *file = fleet->files + count; file-- > fleet->files;) {
		if (!file->twins)
			continue;
		file->next = file->twins->group->files;
		file->twins->group->files = file;
	}
}

void fleet_changes(struct fleet *fleet, const struct fleet_group *group,
		   void (*take)(void *data, const struct changes *changes), void *data)
{
	struct changes changes = {};

	/* The first of a group may not know what sets it apart. */
	for (struct twins *a = fleet->groups[0]->twins; group != fleet->groups[0] && a; a = a->next)
		for (struct twins *b = group->twins; b && !changes.count; b = b->next)
			if (load(fleet, a) && load(fleet, b))
				profile_changes(&changes, a->profile, b->profile, fleet->flags);
	fleet->uncertain |= changes.uncertain;
	take(data, &changes);
	free(changes.list);
	for (struct twins *twins = group->twins; group != fleet->groups[0] && twins; twins = twins->next)
		unload(twins);
}

static void free_twins(void *twins)
{
	drop(&((struct twins *)twins)->profile);
	free(twins);
}

void fleet_free(struct fleet *fleet)
{
	unreadable_free(&fleet->unreadable);
	array_for_each(group, fleet->groups, fleet->nr_groups)
		free(*group);
	tdestroy(fleet->by_digest, free_twins);
	free(fleet->files);
	free(fleet->groups);
	free(fleet->twins);
}
