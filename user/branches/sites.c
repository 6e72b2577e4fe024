// SPDX-License-Identifier: GPL-2.0
#include "branches/sites.h"

/* A slot of the hash table, which is empty while its count is 0. */
struct edge {
	struct place from, to;
	u64 count, mispredicted;
	u8 type;
};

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

static bool same_place(struct place a, struct place b)
{
	return a.address == b.address && a.image == b.image;
}

static bool same_site(const struct edge *a, const struct edge *b)
{
	return same_place(a->from, b->from) && a->type == b->type;
}

static struct edge *find_slot(const struct sites *sites, const struct edge *key)
{
	const u64 golden = 0x9e3779b97f4a7c15;
	u64 site = (key->from.address + (size_t)key->from.image) * golden;

	for (size_t i = (site + key->to.address) * golden >> 32;; i++) {
		struct edge *edge = &sites->edges[i & (sites->capacity - 1)];

		if (!edge->count || (same_site(edge, key) && same_place(edge->to, key->to)))
			return edge;
	}
}

static void grow(struct sites *sites)
{
	struct sites old = *sites;

	sites->capacity = 2 * old.capacity ?: 64;
	sites->edges = xcalloc(sites->capacity, sizeof(*sites->edges));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.edges[i].count)
			*find_slot(sites, &old.edges[i]) = old.edges[i];
	free(old.edges);
}

void sites_add(struct sites *sites, const struct pmudbg_branch *branch, struct place from,
	       struct place to)
{
	struct edge key = { .from = from, .to = to, .type = branch->type }, *edge;

	if (2 * sites->count >= sites->capacity)
		grow(sites);
	edge = find_slot(sites, &key);
	if (!edge->count) {
		*edge = key;
		sites->count++;
	}
	edge->count++;
	edge->mispredicted += !!(branch->flags & PMUDBG_BR_F_MISPREDICTED);
	sites->total++;
}

void sites_free(struct sites *sites)
{
	free(sites->edges);
}

static int compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int compare_places(struct place a, struct place b)
{
	return compare_numbers(a.address, b.address) ?:
	       strcmp(a.image ? a.image->path : "", b.image ? b.image->path : "");
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return compare_places(a->from, b->from) ?: a->type - b->type ?:
	       compare_numbers(b->count, a->count) ?: compare_places(a->to, b->to);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare_numbers(b->count, a->count) ?: compare_edges(a->targets, b->targets);
}

static struct ranking rank(const struct sites *sites)
{
	struct ranking ranking = {
		.edges = xcalloc(sites->count, sizeof(*ranking.edges)),
		.sites = xcalloc(sites->count, sizeof(*ranking.sites)),
	};
	struct edge *end = ranking.edges;
	struct site *site = NULL;

	for (size_t i = 0; i < sites->capacity; i++)
		if (sites->edges[i].count)
			*end++ = sites->edges[i];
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

void sites_print(const struct sites *sites, size_t limit, FILE *out)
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

static struct json_object *add_entry(struct json_object *array, const char *address_key,
				     struct place place, u64 count, u64 total)
{
	struct json_object *entry = json_add_object(array, NULL);
	const struct symbol *symbol = place_symbol(place);
	char *source = place_source(place);
	double share = (double)count / total;
	char share_text[16];

	json_add_hex(entry, address_key, place.address);
	json_add_text(entry, "file", place.image ? place.image->path : NULL);
	json_add_text(entry, "symbol", symbol ? symbol->name : NULL);
	if (symbol)
		json_add_hex(entry, "offset", place.address - symbol->start);
	json_add_text(entry, "source", source);
	json_add_int(entry, "count", count);
	snprintf(share_text, sizeof(share_text), "%.6g", share);
	json_add(entry, "share", must(json_object_new_double_s(share, share_text)));
	free(source);
	return entry;
}

static void add_site(struct json_object *array, const struct site *site, u64 total, size_t limit)
{
	struct json_object *entry, *targets;

	entry = add_entry(array, "from", site->targets->from, site->count, total);
	json_add_int(entry, "mispredicted", site->mispredicted);
	json_add_text(entry, "type", pmudbg_branch_type_name(site->targets->type));
	targets = json_add_array(entry, "targets");
	for (size_t i = 0; i < shown(site->target_count, limit); i++) {
		const struct edge *edge = &site->targets[i];

		entry = add_entry(targets, "to", edge->to, edge->count, site->count);
		json_add_int(entry, "mispredicted", edge->mispredicted);
	}
}

void sites_json(const struct sites *sites, size_t limit, struct json_object *parent)
{
	struct json_object *array = json_add_array(parent, "sites");
	struct ranking ranking = rank(sites);

	for (size_t i = 0; i < shown(ranking.count, limit); i++)
		add_site(array, &ranking.sites[i], sites->total, limit);
	ranking_free(&ranking);
}
