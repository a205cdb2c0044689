#include "viewer/keys.h"

/* What a US keyboard has from SDL_SCANCODE_A to SDL_SCANCODE_0. */
static const char US_KEYS[] = "abcdefghijklmnopqrstuvwxyz1234567890";

static SDL_Scancode place_of(SDL_Keycode key)
{
    const char *found = SDL_strchr(US_KEYS, SDL_tolower(key));
    return found               ? (SDL_Scancode)(SDL_SCANCODE_A + (found - US_KEYS))
           : key == SDLK_MINUS ? SDL_SCANCODE_MINUS
                               : SDL_SCANCODE_EQUALS;
}

SDL_Keycode key_by_place(SDL_Keysym key)
{
    if (key.scancode >= SDL_SCANCODE_A && key.scancode <= SDL_SCANCODE_0)
        return US_KEYS[key.scancode - SDL_SCANCODE_A];
    if (key.scancode == SDL_SCANCODE_MINUS || key.scancode == SDL_SCANCODE_EQUALS)
        return key.scancode == SDL_SCANCODE_MINUS ? SDLK_MINUS : SDLK_PLUS;
    /* In any other place these two are free to mean what they show. */
    if (key.sym == SDLK_MINUS || key.sym == SDLK_KP_MINUS)
        return SDLK_MINUS;
    if (key.sym == SDLK_PLUS || key.sym == SDLK_KP_PLUS)
        return SDLK_PLUS;
    bool types_nothing = key.sym <= SDLK_SPACE || key.sym == SDLK_DELETE;
    return types_nothing || key.sym & SDLK_SCANCODE_MASK ? key.sym : SDLK_UNKNOWN;
}

bool key_has_letter(SDL_Keysym key, SDL_Keycode letter)
{
    bool is_latin = key.sym < 0x80 && SDL_GetScancodeFromKey(letter) != SDL_SCANCODE_UNKNOWN;
    return is_latin ? key.sym == letter : key.scancode == place_of(letter);
}

key_text key_labels(const char *text)
{
    key_text shown = {""};
    for (; *text; text++) {
        bool is_key = text[0] == '[' && text[1] && text[2] == ']';
        const char as_written[] = {text[is_key], '\0'};
        SDL_Keycode key = is_key ? SDL_GetKeyFromScancode(place_of(text[1])) : SDLK_UNKNOWN;
        bool differs = key != SDLK_UNKNOWN && !(text[1] == '+' && key == SDLK_EQUALS);
        SDL_strlcat(shown.text, differs ? SDL_GetKeyName(key) : as_written, sizeof shown.text);
        text += is_key ? 2 : 0;
    }
    return shown;
}
