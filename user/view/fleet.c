// SPDX-License-Identifier: GPL-2.0
#include "util/term.h"
#include "view/changes.h"
#include "view/fleet.h"

#define NAMES_SHOWN	5
#define FILES_SHOWN	3
#define CHANGES_SHOWN	40

/* "a, b and c", or "a, b, c and 7 more". It frees the @shown words, of @total in all. */
static char *enumerate(char **words, size_t shown, size_t total)
{
	char *text = NULL;

	for (size_t i = 0; i < shown; i++)
		text_take(&text, i + 1 == total ? " and " : ", ", words[i]);
	if (total > shown)
		text_take(&text, " and ", xasprintf("%zu more", total - shown));
	return text;
}

static char *name_files(const struct fleet_group *group, size_t most)
{
	char **names = NULL, *text;
	size_t count = 0;

	for (const struct fleet_file *file = group->files; file && count < most; file = file->next)
		*array_push(names, count) = printable(file->path);
	text = enumerate(names, count, count < most ? count : group->nr_files);
	free(names);
	return text ?: xstrdup("no file");
}

/* What perf offers on one side alone is counted by its folder, and whole PMUs come last. */
struct tally {
	size_t counts[NR_FOLDERS + 1];
};

static bool count_offer(const struct change *change, struct tally only[SIDES])
{
	const struct fact *fact = change->kind == CHANGE_OFFER ? change->fact[AFTER] ?: change->fact[BEFORE] : NULL;
	size_t folder;

	if (!fact || (change->fact[BEFORE] && change->fact[AFTER]))
		return false;
	folder = *fact->name ? fact_folder(fact) - fact_folders : NR_FOLDERS;
	/* An event's scale is no event. */
	if (folder == FOLDER_EVENTS && strchr(fact->name, '.'))
		return false;
	only[!!change->fact[AFTER]].counts[folder]++;
	return true;
}

static char *format_tally(const char *verb, const char *more, const struct tally *tally)
{
	static const struct fact_folder pmus = { .one = "PMU", .many = "PMUs" };
	char *words[NR_FOLDERS + 1], *list, *text;
	size_t count = 0;

	for (size_t i = 0; i <= NR_FOLDERS; i++) {
		const struct fact_folder *folder = i < NR_FOLDERS ? &fact_folders[i] : &pmus;
		size_t n = tally->counts[i];

		if (n)
			words[count++] = xasprintf("%zu %s%s", n, more, n == 1 ? folder->one : folder->many);
	}
	list = enumerate(words, count, count);
	text = list ? xasprintf("%s %s", verb, list) : NULL;
	free(list);
	return text;
}

/* "differs in microcode, and lacks 9 events" */
static char *summarize(const struct changes *changes, bool one)
{
	char *names[NAMES_SHOWN + 1], *clauses[3], *text = NULL, buffer[NAME_SIZE];
	struct tally only[SIDES] = {};
	size_t count = 0;
	bool more = false;

	array_for_each(change, changes->list, changes->count) {
		const char *name = change_topic(change, buffer);
		bool seen = count_offer(change, only);

		for (size_t i = 0; i < count; i++)
			seen |= !strcmp(names[i], name);
		if (!seen && count < NAMES_SHOWN)
			names[count++] = xstrdup(name);
		else
			more |= !seen;
	}
	if (more)
		names[count++] = xstrdup("more");
	text = enumerate(names, count, count);
	clauses[0] = text ? xasprintf("%s in %s", one ? "differs" : "differ", text) : NULL;
	clauses[1] = format_tally(one ? "lacks" : "lack", "", &only[BEFORE]);
	clauses[2] = format_tally(one ? "has" : "have", "more ", &only[AFTER]);
	free(text);
	text = NULL;
	array_for_each(clause, clauses, ARRAY_SIZE(clauses))
		if (*clause)
			text_take(&text, ", and ", *clause);
	return text ?: xstrdup("cannot be told from them by what they saved");
}

struct paragraph {
	const struct fleet_group *group;
	char *summary, *lines;
	size_t omitted;
};

static void take_text(void *data, const struct changes *changes)
{
	struct changes shown = { changes->list, min(changes->count, (size_t)CHANGES_SHOWN), false };
	struct paragraph *paragraph = data;

	paragraph->summary = summarize(changes, paragraph->group->nr_files == 1);
	paragraph->lines = changes_format(&shown, NULL);
	paragraph->omitted = changes->count - shown.count;
}

static void print_and_free(enum style style, char *text)
{
	fputs(term_style(style), stdout);
	print_folded(0, "", text);
	fputs(term_style(STYLE_RESET), stdout);
	free(text);
}

static void print_as_text(struct fleet *fleet)
{
	struct paragraph *paragraphs = xcalloc(fleet->nr_groups, sizeof(*paragraphs));
	const struct fleet_group *first = fleet->groups[0];
	char *reference = printable(first->files ? first->files->path : "no file"), *start, *files;

	if (first->nr_files > 1)
		start = xasprintf("%zu alike", first->nr_files);
	else
		start = fleet->nr_groups > 1 ? xasprintf("No two are alike. Beside %s", reference) :
					       xasprintf("Only %s could be compared", reference);
	if (fleet->nr_groups == 1)
		print_and_free(STYLE_BOLD, xasprintf("%s.", start));
	else if (fleet->nr_groups > 2)
		print_and_free(STYLE_BOLD, xasprintf("%s%s %zu other groups:", start,
						     first->nr_files > 1 ? ", and" : " there are", fleet->nr_groups - 1));
	for (size_t i = 1; i < fleet->nr_groups; i++) {
		char *line;

		paragraphs[i].group = fleet->groups[i];
		fleet_changes(fleet, fleet->groups[i], take_text, &paragraphs[i]);
		files = name_files(fleet->groups[i], FILES_SHOWN);
		line = xasprintf("%s %s.", files, paragraphs[i].summary);
		if (fleet->nr_groups == 2)
			print_and_free(STYLE_BOLD, xasprintf("%s%s %s", start, first->nr_files > 1 ? ";" : ",", line));
		else
			print_folded(2, "-", line);
		free(line);
		free(files);
	}

	array_for_each(paragraph, paragraphs + 1, fleet->nr_groups - 1) {
		files = name_files(paragraph->group, ~0UL);
		putchar('\n');
		print_and_free(STYLE_BOLD, xasprintf("From %s to %s:", reference, files));
		changes_print_lines(paragraph->lines);
		if (paragraph->omitted)
			printf("And %zu more, which --json lists.\n", paragraph->omitted);
		free(paragraph->summary);
		free(files);
	}
	free(paragraphs);
	free(reference);
	free(start);
}

static void take_json(void *out, const struct changes *changes)
{
	changes_add_json(out, changes);
}

static void print_as_json(struct fleet *fleet)
{
	struct printer out;

	print_begin(&out, true);
	print_open_array(&out, "groups");
	array_for_each(group, fleet->groups, fleet->nr_groups) {
		print_open_object(&out, NULL);
		print_open_array(&out, "files");
		for (const struct fleet_file *file = (*group)->files; file; file = file->next)
			print_text(&out, NULL, file->path, NULL);
		print_close(&out);
		fleet_changes(fleet, *group, take_json, &out);
		print_close(&out);
	}
	print_close(&out);
	unreadable_print(&out, &fleet->unreadable);
	print_end(&out);
}

void fleet_print(struct fleet *fleet, bool json)
{
	if (json)
		print_as_json(fleet);
	else if (fleet->nr_groups)
		print_as_text(fleet);
}
