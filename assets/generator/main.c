/* Writes the models of the bundled scene into a folder. */
#include "courtyard.h"

#include <stdlib.h>

static void build_courtyard(glb *g)
{
    build_arcade(g);
    build_house(g);
    build_rooms(g);
    build_furnishings(g);
    build_garden(g);
    build_lamps(g);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*build)(glb *g);
    } files[] = {{"courtyard.glb", build_courtyard},
                 {"doors.glb", build_doors},
                 {"stroller.glb", build_stroller},
                 {"visitor.glb", build_visitor},
                 {"ball.glb", build_ball}};
    if (argc != 2) {
        fprintf(stderr, "usage: %s FOLDER\n", argv[0]);
        return EXIT_FAILURE;
    }
    for (int i = 0; i < COUNT(files); i++) {
        glb g;
        glb_open(&g);
        files[i].build(&g);
        glb_write(&g, argv[1], files[i].name);
    }
    return EXIT_SUCCESS;
}
