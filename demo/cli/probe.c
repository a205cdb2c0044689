/* softgi probe */
#include "cli/cli.h"

#include <softgi/probes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool parse_point(char *line, float point[3])
{
    for (int i = 0; i < 3; i++) {
        char *end = line;
        point[i] = strtof(line, &end);
        if (end == line || (*end && !strchr(BLANKS, *end)))
            return false;
        line = end;
    }
    return line[strspn(line, BLANKS)] == '\0';
}

static void print_list(const char *before, const float *values, int count)
{
    for (int i = 0; i < count; i++)
        printf("%s%.9g", i ? ", " : before, (double)values[i]);
}

static int answer_lines(const sgi_runtime *runtime)
{
    char *line = NULL;
    size_t capacity = 0;
    uint32_t cell = 0;
    int status = STATUS_DONE;
    for (size_t number = 1; status == STATUS_DONE && getline(&line, &capacity, stdin) >= 0;
         number++) {
        char *text = line + (strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
        float point[3];
        sgi_probe probe;
        if (text[strspn(text, BLANKS)] == '\0')
            continue;
        if (parse_point(text, point) && sgi_probe_sample(runtime, point, &cell, &probe) == SGI_OK) {
            print_list("{\"sh\": [", probe.sh.c, 27);
            print_list("], \"occlusion\": [", probe.occlusion, 4);
            puts("]}");
            fflush(stdout); /* the asker may be waiting for it */
        } else {
            status =
                cli_fail("standard input:%zu: expected three finite numbers, x y z, not \"%.*s\"",
                         number, (int)strcspn(text, "\r\n"), text);
        }
    }
    free(line);
    return status;
}

int command_probe(const cli_options *options)
{
    sgi_error error;
    cli_stage stage;
    if (cli_stage_open(&stage, options, options->frames, &error) != SGI_OK)
        return cli_report(&error);
    int status = answer_lines(stage.runtime);
    cli_stage_close(&stage);
    return status;
}
