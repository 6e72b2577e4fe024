// SPDX-License-Identifier: GPL-2.0
#include "branches/sites.h"

struct site {
	const struct edge *targets;	/* the most frequent first */
	size_t target_count;
	u64 count, mispredicted;
};

struct ranking {
	struct edge *edges;
	struct site *sites;
	size_t count;
};

void sites_add(struct tally *sites, const struct pmudbg_branch *branch, struct place from,
	       struct place to)
{
	struct edge key = { .from = from, .to = to, .type = branch->type };

	tally_add(sites, &key)->mispredicted += !!(branch->flags & PMUDBG_BR_F_MISPREDICTED);
}

static bool same_site(const struct edge *a, const struct edge *b)
{
	return place_same(a->from, b->from) && a->type == b->type;
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return place_compare(a->from, b->from) ?: a->type - b->type ?:
	       compare_numbers(b->count, a->count) ?: place_compare(a->to, b->to);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare_numbers(b->count, a->count) ?: compare_edges(a->targets, b->targets);
}

static struct ranking rank(const struct tally *sites)
{
	struct ranking ranking = {
		.edges = tally_list(sites),
		.sites = xcalloc(sites->count, sizeof(*ranking.sites)),
	};
	const struct edge *end = ranking.edges + sites->count;
	struct site *site = NULL;

	qsort(ranking.edges, sites->count, sizeof(*ranking.edges), compare_edges);

	for (const struct edge *edge = ranking.edges; edge < end; edge++) {
		if (!site || !same_site(edge, site->targets)) {
			site = &ranking.sites[ranking.count++];
			site->targets = edge;
		}
		site->target_count++;
		site->count += edge->count;
		site->mispredicted += edge->mispredicted;
	}
	qsort(ranking.sites, ranking.count, sizeof(*ranking.sites), compare_sites);
	return ranking;
}

static void ranking_free(struct ranking *ranking)
{
	free(ranking->edges);
	free(ranking->sites);
}

static size_t shown(size_t count, size_t limit)
{
	return limit ? min(count, limit) : count;
}

static void print_place(struct place place, FILE *out)
{
	char *name = place_name(place), *source = place_source(place);

	fprintf(out, "%s%s%s\n", name, source ? "  " : "", source ? basename(source) : "");
	free(source);
	free(name);
}

static void print_site(const struct site *site, u64 total, size_t limit, FILE *out)
{
	size_t count = shown(site->target_count, limit);

	fprintf(out, "%6.1f%% %10llu %7.1f%%  %-9s ", 100.0 * site->count / total, site->count,
		100.0 * site->mispredicted / site->count,
		pmudbg_branch_type_name(site->targets->type));
	print_place(site->targets->from, out);

	for (const struct edge *edge = site->targets; edge < site->targets + count; edge++) {
		fprintf(out, "%7s %10llu %7.1f%%  %8.1f%% -> ", "", edge->count,
			100.0 * edge->mispredicted / edge->count,
			100.0 * edge->count / site->count);
		print_place(edge->to, out);
	}
	if (count < site->target_count)
		fprintf(out, "%39s... and %zu more\n", "", site->target_count - count);
}

void sites_print(const struct tally *sites, size_t limit, FILE *out)
{
	struct ranking ranking = rank(sites);
	size_t count = shown(ranking.count, limit);

	if (count)
		fprintf(out, "%7s %10s %8s  %-9s %s\n", "SHARE", "RECORDS", "MISPRED", "TYPE",
			"SITE AND TARGETS");
	for (size_t i = 0; i < count; i++)
		print_site(&ranking.sites[i], sites->total, limit, out);
	if (count < ranking.count)
		fprintf(out, "... and %zu more\n", ranking.count - count);
	ranking_free(&ranking);
}

static void open_entry(struct json *json, const char *address_key, struct place place, u64 count,
		       u64 total)
{
	const struct symbol *symbol = place_symbol(place);

	json_open_object(json, NULL);
	json_add_hex(json, address_key, place.address);
	json_add_text(json, "file", place.image ? place.image->path : NULL);
	json_add_text(json, "symbol", symbol ? symbol->name : NULL);
	if (symbol)
		json_add_hex(json, "offset", place.address - symbol->start);
	json_take_text(json, "source", place_source(place));
	json_add_int(json, "count", count);
	json_add_double(json, "share", (double)count / total);
}

static void add_site(struct json *json, const struct site *site, u64 total, size_t limit)
{
	open_entry(json, "from", site->targets->from, site->count, total);
	json_add_int(json, "mispredicted", site->mispredicted);
	json_add_text(json, "type", pmudbg_branch_type_name(site->targets->type));
	json_open_array(json, "targets");
	for (size_t i = 0; i < shown(site->target_count, limit); i++) {
		const struct edge *edge = &site->targets[i];

		open_entry(json, "to", edge->to, edge->count, site->count);
		json_add_int(json, "mispredicted", edge->mispredicted);
		json_close(json);
	}
	json_close(json);
	json_close(json);
}

void sites_json(const struct tally *sites, size_t limit, struct json *json)
{
	struct ranking ranking = rank(sites);

	json_open_array(json, "sites");
	for (size_t i = 0; i < shown(ranking.count, limit); i++)
		add_site(json, &ranking.sites[i], sites->total, limit);
	json_close(json);
	ranking_free(&ranking);
}
