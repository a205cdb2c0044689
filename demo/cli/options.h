/* The command line's options. */
#ifndef DEMO_CLI_OPTIONS_H
#define DEMO_CLI_OPTIONS_H

#include "cli/cli.h"

/* In `accepted`, each option that a command takes stands as its letter in options.c. */

/* `arguments` starts at the command's name. `options->edits` needs room for all of them. Returns an
 * exit status, after a message if it is not STATUS_DONE. */
int cli_parse_options(int count, char **arguments, const char *accepted, cli_options *options,
                      bool *wants_help);

void cli_print_options(const char *accepted);

#endif
