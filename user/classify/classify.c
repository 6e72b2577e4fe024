// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "branches/branch-io.h"
#include "classify/classify.h"
#include "commands.h"

#define BAD_LINES_SHOWN	20

enum {
	OPT_ELF = CLI_LONG,
	OPT_THUNKS,
	OPT_SUMMARY,
	OPT_BYTES,
	OPT_MODE,
};

const char *line_defect(const struct lines *in, const char *line)
{
	size_t plain = strchrnul(line, '\r') - line;

	if (plain < in->length && line[plain])
		return "it has a CR with no LF; convert the line ends with tr '\\r' '\\n'";
	if (plain < in->length)
		return "this is not ASCII or UTF-8 text";
	return in->cut ? "it is longer than 1 MiB" : NULL;
}

void report_bad_line(const struct lines *in, unsigned long *count, const char *problem)
{
	if (++*count <= BAD_LINES_SHOWN)
		notice("%s, line %lu: %s", in->name, in->number, problem);
	else if (*count == BAD_LINES_SHOWN + 1)
		notice("%s: more lines make no sense, and are not reported", in->name);
}

static int check_options(struct classify_options *options, const char *mode)
{
	if (options->bytes && (options->elf_count || options->filter || options->thunks ||
			       options->summary))
		return fail("--bytes reads no recording; drop --elf, -j, --thunks and --summary");
	if (!options->bytes && !options->elf_count)
		return fail("name the recorded program with --elf FILE, or give --bytes for hex");
	if (mode && !options->bytes)
		return fail("--mode goes with --bytes; an ELF file has its own");
	if (mode && strcmp(mode, "32") && strcmp(mode, "64"))
		return fail("--mode takes 32 or 64, not '%s'", mode);

	options->is_32bit = mode && !strcmp(mode, "32");
	if (options->summary && !pmudbg_filter_types(options->filter))
		options->filter |= PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_IND_JUMP;
	options->filter = pmudbg_filter_complete(options->filter);
	return 0;
}

static int parse_options(struct cli *cli, struct classify_options *options)
{
	const char *mode = NULL;

	for (;;) {
		switch (cli_next(cli)) {
		case OPT_ELF:
			*array_push(options->elf_paths, options->elf_count) = cli->argument;
			break;
		case 'j':
			if (branch_filter_option(&options->filter, cli->argument))
				return -1;
			break;
		case OPT_THUNKS:
			options->thunks = true;
			break;
		case OPT_SUMMARY:
			options->summary = true;
			break;
		case OPT_BYTES:
			options->bytes = true;
			break;
		case OPT_MODE:
			mode = cli->argument;
			break;
		case CLI_END:
			options->json = cli->json;
			return check_options(options, mode);
		default:
			return -1;
		}
	}
}

static int run_classify(struct cli *cli)
{
	static char output_buffer[64 << 10];	/* what a pipe holds */
	struct classify_options options = {};
	int status = STATUS_FAILED;
	struct lines in;

	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, output_buffer, _IOFBF, sizeof(output_buffer));
	if (!parse_options(cli, &options) && !lines_open(&in, cli->argc ? cli->argv[0] : NULL)) {
		status = options.bytes ? classify_bytes(&options, &in, stdout) :
					 classify_recording(&options, &in, stdout);
		if (lines_close(&in))
			status = STATUS_FAILED;
	}
	free(options.elf_paths);
	return status;
}

const struct command classify_command = {
	.name = "classify",
	.summary = "Type the branches in a perf recording, or single instructions",
	.operands = "[FILE]",
	.max_operands = 1,
	.options = (const struct cli_option[]){
		{ OPT_ELF, "elf", "FILE", "the recorded program; repeat it for libraries" },
		{ 'j', "branch-filter", "FILTER", "keep only these branches, as in perf record" },
		{ OPT_THUNKS, "thunks", NULL, "fold retpolines and return thunks" },
		{ OPT_SUMMARY, "summary", NULL, "rank the indirect branches and their targets" },
		{ OPT_BYTES, "bytes", NULL, "read one instruction a line, in hex" },
		{ OPT_MODE, "mode", "32|64", "the mode for --bytes; 64 by default" },
		{}
	},
	.notes = "Reads standard input without a FILE, and needs no module:\n"
		 "  perf script -F pid,brstack --show-mmap-events | pmudbg classify --elf ./app\n"
		 "  echo 3e ff e0 | pmudbg classify --bytes\n",
	.run = run_classify,
};
