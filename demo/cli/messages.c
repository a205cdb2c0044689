#include "cli/cli.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 2048 };

const char *cli_printable(const char *text, char *buffer, size_t size)
{
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c && length + 5 <= size; c++) {
        /* Terminals obey U+0080 to U+009F too. */
        bool is_c1 = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        c += is_c1;
        if (is_c1 || *c < ' ' || *c == 0x7f)
            length += (size_t)snprintf(buffer + length, size - length, "\\x%02x", *c);
        else
            buffer[length++] = (char)*c;
    }
    buffer[length] = '\0';
    return buffer;
}

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char ascii[LONGEST_MESSAGE];
    snprintf(ascii, sizeof ascii, "%s", text);
    for (char *c = ascii; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    return json_string(ascii);
}

void cli_message(void *user, sgi_severity severity, const char *text)
{
    (void)user;
    char shown[LONGEST_MESSAGE];
    /* On a terminal the line may hold a progress bar. */
    fprintf(stderr, "%ssoftgi: %s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            severity == SGI_SEVERITY_WARNING ? "warning: " : "",
            cli_printable(text, shown, sizeof shown));
}

int cli_fail(const char *format, ...)
{
    char text[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cli_message(NULL, SGI_SEVERITY_NOTE, text);
    return STATUS_FAILED;
}

int cli_report(const sgi_error *error)
{
    return cli_fail("%s", error->message);
}

sgi_result cli_error(sgi_error *error, sgi_result code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return code;
}
