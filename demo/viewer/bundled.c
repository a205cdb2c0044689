#include "cli/cli.h"

#include <SDL.h>
#include <stdio.h>
#include <unistd.h>

const char *cli_bundled_scene(char *buffer, size_t size)
{
    static const char *const folders[] = {VIEWER_BUILT_ASSETS, VIEWER_INSTALLED_ASSETS};
    char *program_folder = SDL_GetBasePath();
    const char *found = NULL;
    for (size_t i = 0; program_folder && !found && i < SDL_arraysize(folders); i++) {
        int length = snprintf(buffer, size, "%s%s/courtyard.json", program_folder, folders[i]);
        if ((size_t)length < size && access(buffer, R_OK) == 0)
            found = buffer;
    }
    SDL_free(program_folder);
    return found;
}
