// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "input/embedded.h"
#include "input/phrase.h"
#include "snapshot/saved.h"

/* Each is above what 8192 busy CPUs need. The counts bound the parsed tree's memory. */
#define MAX_MEGABYTES	256
#define MAX_OBJECTS	(2 << 20)
#define MAX_COMMAS	(16 << 20)
/* Other JSON is given up early, so that a log of any size takes constant memory. */
#define MAX_UNRECOGNIZED	(64 << 10)

static bool has_word(const char *text, size_t length, const char *word)
{
	return memmem(text, length, word, strlen(word));
}

/* Tools that sort keys put the CPUs before the format's name. */
static bool shows_dump(const char *text, size_t length)
{
	return has_word(text, length, "\"" SAVED_FORMAT "\"") ||
	       has_word(text, length, "\"general_mask\"");
}

static void leave(struct embedded *json)
{
	if (json->tokener)
		json_tokener_free(json->tokener);
	json->tokener = NULL;
	json->is_dump = false;
}

/* Returns where an object that may be a dump opens in @line, or NULL. */
static const char *enter(struct embedded *json, const struct lines *in, const char *line)
{
	const char *end = line + in->length, *brace = memchr(line, '{', in->length);

	/* A line that closes an object without showing a dump is a record of a JSON log. */
	if (!brace || (memchr(brace, '}', end - brace) && !shows_dump(brace, end - brace)))
		return NULL;

	*json = (struct embedded){
		.tokener = must(json_tokener_new()),
		.first_line = in->number,
		.prefix_length = min((size_t)(brace - line), sizeof(json->prefix)),
	};
	memcpy(json->prefix, line, json->prefix_length);
	return brace;
}

/* Whether @line starts as the first line did, but for a later time stamp. */
static bool has_prefix(const struct embedded *json, const char *line, size_t length)
{
	if (length < json->prefix_length)
		return false;
	for (size_t i = 0; i < json->prefix_length; i++)
		if (line[i] != json->prefix[i] &&
		    !(isdigit((u8)line[i]) &&
		      (isdigit((u8)json->prefix[i]) || json->prefix[i] == ' ')))
			return false;
	return true;
}

static const char *skip_prefix(const struct embedded *json, const char *line, size_t length)
{
	size_t prefix = has_prefix(json, line, length) ? json->prefix_length : 0;

	return line + prefix + quoting_length(line + prefix, length - prefix);
}

static bool within_limits(struct embedded *json, const char *text, size_t length)
{
	json->bytes += length;
	for (size_t i = 0; i < length; i++) {
		json->objects += text[i] == '{';
		json->commas += text[i] == ',' || text[i] == '[';
	}
	return json->bytes <= (json->is_dump ? (size_t)MAX_MEGABYTES << 20 : MAX_UNRECOGNIZED) &&
	       json->objects <= MAX_OBJECTS && json->commas <= MAX_COMMAS;
}

/* Returns 1 if the object turns out to be no dump. */
static int parse(struct embedded *json, const struct lines *in, const char *text, const char *end,
		 struct json_object **root)
{
	enum json_tokener_error error = json_tokener_error_size;
	bool is_dump;

	json->is_dump = json->is_dump || shows_dump(text, end - text);
	if (within_limits(json, text, end - text)) {
		*root = json_tokener_parse_ex(json->tokener, text, (int)(end - text));
		/* Mail wraps at a space, even inside a string. */
		if (json_tokener_get_error(json->tokener) == json_tokener_continue && !in->cut)
			*root = json_tokener_parse_ex(json->tokener, " ", 1);
		error = json_tokener_get_error(json->tokener);
	}
	if (error == json_tokener_continue)
		return 0;

	is_dump = json->is_dump;
	leave(json);
	if (!is_dump) {
		json_object_put(*root);
		*root = NULL;
		return 1;
	}
	if (error == json_tokener_error_size)
		return fail("%s: the saved dump is past the limit of %d MB or %d objects; save fewer CPUs with 'pmudbg dump -C'",
			    in->name, MAX_MEGABYTES, MAX_OBJECTS);
	return *root ? 0 : fail("%s: line %lu: the saved dump is damaged (%s); get the file itself, as an attachment",
				in->name, in->number, json_tokener_error_desc(error));
}

int embedded_add_line(struct embedded *json, const struct lines *in, const char *line,
		      struct json_object **root)
{
	const char *end = line + in->length, *text;
	int ret = 1;

	while (!in->cut && end > line && isspace((u8)end[-1]))
		end--;
	if (json->tokener)
		ret = parse(json, in, json->mid_line ? line : skip_prefix(json, line, end - line),
			    end, root);
	if (ret > 0) {
		text = enter(json, in, line);
		ret = text ? parse(json, in, text, end, root) : 0;
	}
	json->mid_line = in->cut;
	return min(ret, 0);
}

int embedded_end(struct embedded *json, const struct lines *in)
{
	bool cut_off = json->is_dump;

	leave(json);
	return cut_off ? fail("%s: the saved dump that starts on line %lu is cut off; get the whole file, or save it again",
			      in->name, json->first_line) : 0;
}
