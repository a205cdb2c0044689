#include "support/check.h"

#include <SDL.h>
#include <stdio.h>

static SDL_Color color_at(const SDL_Surface *image, int x, int y)
{
    const uint8_t *pixel = (const uint8_t *)image->pixels + y * image->pitch + 4 * x;
    return (SDL_Color){pixel[0], pixel[1], pixel[2], pixel[3]};
}

static int grey_at(const SDL_Surface *image, int x, int y)
{
    const SDL_Color color = color_at(image, x, y);
    return (color.r + color.g + color.b) / 3;
}

/* The player walks into a doorway, whose door must open first, burns the robot that beams in
 * beyond it, waits until it is gone, and then scorches the wall. */
static void the_game_can_be_played_by_script(void **state)
{
    (void)state;
    char report[100] = "";
    assert_int_equal(system("'" GAME "' 'w12 f1 12 w3 6 f1 8 l3 f1 6 r1 6' last.bmp > report"), 0);
    FILE *file = fopen("report", "r");
    require(file && fgets(report, sizeof report, file));
    fclose(file);
    assert_string_equal(report, "1 of 1 robots and 1 walls burnt; at 6.5, 4.0 with 100% health\n");

    SDL_Surface *saved = SDL_LoadBMP("last.bmp");
    require(saved);
    SDL_Surface *image = SDL_ConvertSurfaceFormat(saved, SDL_PIXELFORMAT_RGBA32, 0);
    require(image);
    const SDL_Color health = color_at(image, 200, 18), pad = color_at(image, 700, 430);
    const SDL_Color pad_on_map = color_at(image, 927, 33);
    assert_true(health.r == 255 && health.g == 0);
    assert_true(pad.b > pad.r + 50 && pad_on_map.b > pad_on_map.r + 50);
    assert_true(grey_at(image, 300, 300) > 40);
    assert_true(2 * grey_at(image, 405, 332) < grey_at(image, 300, 300)); /* the scorch */
    SDL_FreeSurface(image);
    SDL_FreeSurface(saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_game_can_be_played_by_script)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
