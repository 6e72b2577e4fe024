// SPDX-License-Identifier: GPL-2.0
#include "core/term.h"
#include "pipeline/summary.h"
#include "symbols/source.h"

#define FIRST_CAPACITY	64
#define SYMBOL_WIDTH	32
#define SITE_COLUMN	39

/* A site and one of its targets, or a symbol and one of its addresses. */
struct edge {
	struct place from, to;
	u8 type;		/* of a branch; or a sample's flags */
	u64 count, mispredicted;
};

/* The edges that have one source. */
struct group {
	const struct edge *edges;	/* the most frequent first */
	size_t edge_count;
	u64 count, mispredicted;
};

struct ranking {
	struct edge *edges;
	struct group *groups;
	size_t count;
};

static bool same_group(const struct edge *a, const struct edge *b)
{
	return place_same(a->from, b->from) && a->type == b->type;
}

static struct edge *find_slot(const struct summary *summary, const struct edge *key)
{
	for (size_t i = hash_pair(key->from.address + (size_t)key->from.image, key->to.address);; i++) {
		struct edge *edge = &summary->edges[i & (summary->capacity - 1)];

		if (!edge->count || (same_group(edge, key) && place_same(edge->to, key->to)))
			return edge;
	}
}

static void grow(struct summary *summary)
{
	struct summary old = *summary;

	summary->capacity = 2 * old.capacity ?: FIRST_CAPACITY;
	summary->edges = xcalloc(summary->capacity, sizeof(*summary->edges));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.edges[i].count)
			*find_slot(summary, &old.edges[i]) = old.edges[i];
	free(old.edges);
}

static void add(struct summary *summary, const struct edge *more)
{
	struct edge *edge;

	if (2 * summary->count >= summary->capacity)
		grow(summary);
	edge = find_slot(summary, more);
	summary->total += more->count;
	if (edge->count) {
		edge->count += more->count;
		edge->mispredicted += more->mispredicted;
	} else {
		*edge = *more;
		summary->count++;
	}
}

void summary_add_branch(struct summary *summary, const struct pmudbg_branch *branch,
			const struct branch_ends *ends)
{
	add(summary, &(struct edge){ ends->from, ends->to, branch->type, 1,
				     !!(branch->flags & PMUDBG_BR_F_MISPREDICTED) });
}

void summary_add_sample(struct summary *summary, struct place ip, u8 flags)
{
	add(summary, &(struct edge){ .to = ip, .type = flags, .count = 1 });
}

void summary_clear(struct summary *summary)
{
	free(summary->edges);
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return place_compare(a->from, b->from) ?: a->type - b->type ?:
	       compare_numbers(b->count, a->count) ?: place_compare(a->to, b->to);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return compare_numbers(b->count, a->count) ?: compare_edges(a->edges, b->edges);
}

/* Symbols are looked up only now, since reading them would hold up a session's samples. */
static struct ranking rank(const struct summary *summary, void (*name)(struct edge *edge))
{
	struct summary named = {};
	struct ranking ranking;
	struct group *group = NULL;
	struct edge *end;

	for (size_t i = 0; i < summary->capacity; i++) {
		struct edge edge = summary->edges[i];

		if (edge.count) {
			name(&edge);
			add(&named, &edge);
		}
	}
	ranking = (struct ranking){ named.edges, xcalloc(named.count, sizeof(*group)), 0 };
	if (!named.count)
		return ranking;
	end = named.edges;
	for (size_t i = 0; i < named.capacity; i++)
		if (named.edges[i].count)
			*end++ = named.edges[i];
	qsort(ranking.edges, named.count, sizeof(*end), compare_edges);

	for (const struct edge *edge = ranking.edges; edge < end; edge++) {
		if (!group || !same_group(edge, group->edges)) {
			group = &ranking.groups[ranking.count++];
			group->edges = edge;
		}
		group->edge_count++;
		group->count += edge->count;
		group->mispredicted += edge->mispredicted;
	}
	qsort(ranking.groups, ranking.count, sizeof(*group), compare_groups);
	return ranking;
}

static size_t shown(const struct summary_view *view, size_t count)
{
	return view->top ? min(count, view->top) : count;
}

static void open_list(const struct summary_view *view, const char *key)
{
	if (view->json)
		json_open_array(view->json, key);
}

static void close_list(const struct summary_view *view, size_t count, int indent)
{
	if (view->json)
		json_close(view->json);
	else if (shown(view, count) < count)
		fprintf(view->out, "%*s... and %zu more%s\n", indent, "", count - shown(view, count),
			indent ? "" : "; --top 0 shows all");
}

static void close_row(const struct summary_view *view)
{
	if (view->json)
		json_close(view->json);
}

static void open_json_row(struct json *json, const char *address_key, struct place place, u64 count,
			  u64 total)
{
	const struct symbol *symbol = place_symbol(place);

	json_open_object(json, NULL);
	json_add_hex(json, address_key, place.address);
	json_add_text(json, "file", place.image ? place.image->path : NULL);
	json_add_text(json, "symbol", symbol ? symbol->name : NULL);
	if (symbol)
		json_add_hex(json, "offset", place.address - symbol->start);
	json_add_int(json, "count", (s64)count);
	json_add_double(json, "share", (double)count / (double)total);
}

static double percent(u64 part, u64 whole)
{
	return 100.0 * (double)part / (double)whole;
}

/* A site has a @type, and a target has none. */
static void open_branch_row(const struct summary_view *view, struct place place, const char *type,
			    u64 count, u64 mispredicted, u64 total)
{
	char *source = place_source(place), *name;

	if (view->json) {
		open_json_row(view->json, type ? "from" : "to", place, count, total);
		json_take_text(view->json, "source", source);
		json_add_int(view->json, "mispredicted", (s64)mispredicted);
		if (type)
			json_add_text(view->json, "type", type);
		return;
	}

	if (type)
		fprintf(view->out, "%6.1f%% %10llu %7.1f%%  %-9s ", percent(count, total), count,
			percent(mispredicted, count), type);
	else
		fprintf(view->out, "%7s %10llu %7.1f%%  %8.1f%% -> ", "", count,
			percent(mispredicted, count), percent(count, total));
	name = place_name(place);
	fprintf(view->out, "%s%s%s\n", name, source ? "  " : "", source ? basename(source) : "");
	free(source);
	free(name);
}

/* Innermost first, as in a backtrace. */
static void show_inlines(const struct summary_view *view, struct place place)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];

	open_list(view, "inlined");
	for (size_t left = place_inlines(place, frames); left--;) {
		const struct inline_frame *frame = &frames[left];

		if (view->json) {
			json_open_object(view->json, NULL);
			json_add_text(view->json, "function", frame->function);
			json_add_text(view->json, "call_site", frame->call_site);
		} else {
			fprintf(view->out, "%*s  in %s, inlined at %s\n", SITE_COLUMN, "",
				frame->function ?: "?", basename(frame->call_site ?: "?"));
		}
		close_row(view);
		free(frame->function);
		free(frame->call_site);
	}
	close_list(view, 0, 0);
}

static void show_site(const struct summary_view *view, const struct group *site, u64 total)
{
	open_branch_row(view, site->edges->from, pmudbg_branch_type_name(site->edges->type),
			site->count, site->mispredicted, total);
	show_inlines(view, site->edges->from);
	open_list(view, "targets");
	array_for_each(edge, site->edges, shown(view, site->edge_count)) {
		open_branch_row(view, edge->to, NULL, edge->count, edge->mispredicted, site->count);
		close_row(view);
	}
	close_list(view, site->edge_count, SITE_COLUMN);
	close_row(view);
}

static void show_symbol(const struct summary_view *view, const struct group *symbol, u64 total)
{
	struct place start = symbol->edges->from, hottest = symbol->edges->to;
	const char *hidden = "[hidden]";
	char *name;

	if (symbol->edges->type & PMUDBG_SAMPLE_F_GUEST)
		hidden = "[guest]";
	else if (symbol->edges->type & PMUDBG_SAMPLE_F_SKID)
		hidden = "[skid]";
	name = start.address || start.image ? place_name(start) : xstrdup(hidden);

	if (view->json) {
		open_json_row(view->json, "hottest", hottest, symbol->count, total);
		json_add_text(view->json, "name", name);
	} else {
		fprintf(view->out, "%9llu %5.1f%%  %-*s  %#18llx  ", symbol->count,
			percent(symbol->count, total), SYMBOL_WIDTH, name, hottest.address);
		put_printable(start.image ? basename(start.image->path) : "?", view->out);
		fputc('\n', view->out);
	}
	close_row(view);
	free(name);
}

static void show(const struct summary *summary, const struct summary_view *view, const char *key,
		 void (*name)(struct edge *edge),
		 void (*show_group)(const struct summary_view *, const struct group *, u64))
{
	struct ranking ranking = rank(summary, name);

	open_list(view, key);
	for (size_t i = 0; i < shown(view, ranking.count); i++)
		show_group(view, &ranking.groups[i], summary->total);
	close_list(view, ranking.count, 0);
	free(ranking.edges);
	free(ranking.groups);
}

static void name_target(struct edge *edge)
{
	edge->to = place_skip_padding(edge->to);
}

void summary_show_sites(const struct summary *summary, const struct summary_view *view)
{
	if (summary->total && !view->json)
		fprintf(view->out, "%7s %10s %8s  %-9s %s\n", "SHARE", "RECORDS", "MISPRED", "TYPE",
			"SITE AND TARGETS");
	show(summary, view, "sites", name_target, show_site);
}

static void name_sample(struct edge *edge)
{
	const struct symbol *symbol = place_symbol(edge->to);

	edge->from = (struct place){ edge->to.image, symbol ? symbol->start : edge->to.address };
}

void summary_show_symbols(const struct summary *summary, const struct summary_view *view)
{
	if (summary->total && !view->json)
		fprintf(view->out, "%9s %6s  %-*s  %18s  %s\n", "samples", "share", SYMBOL_WIDTH,
			"symbol", "hottest address", "object");
	show(summary, view, "symbols", name_sample, show_symbol);
}
