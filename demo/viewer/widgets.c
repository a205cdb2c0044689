#include "viewer/widgets.h"

#include "viewer/keys.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CARD_RADIUS 9.0f
#define CONTROL_RADIUS 5.0f
#define KNOB_RADIUS 5.5f

void ui_begin_frame(ui *u, const ui_canvas *c)
{
    u->canvas = c;
    u->shown = 0;
    u->outdated = false;
    u->numbers = 0;
    u->refusal[0] = '\0';
}

void ui_end_frame(ui *u)
{
    if (u->field.row > u->numbers)
        u->field = (ui_field){0};
    /* At other times an input method would take the letter keys. */
    if (u->field.row && !SDL_IsTextInputActive())
        SDL_StartTextInput();
    else if (!u->field.row && SDL_IsTextInputActive())
        SDL_StopTextInput();
}

ui_card ui_card_at(const ui *u, point p)
{
    ui_card card = 0;
    while (card < CARD_COUNT && !((u->shown >> card & 1) && box_holds(u->cards[card], p)))
        card++;
    return card;
}

void ui_begin_card(ui *u, ui_card card, point corner, float width)
{
    u->card = card;
    u->shown |= 1u << card;
    u->cards[card] = (box){corner.x, corner.y, width, u->cards[card].height};
    u->row = (box){corner.x + UI_MARGIN, corner.y + UI_MARGIN / 2, width - 2 * UI_MARGIN, 0};
    canvas_box(u->canvas, u->cards[card], CARD_RADIUS, COLOR_CARD);
}

void ui_end_card(ui *u)
{
    float height = u->row.y + UI_MARGIN * 0.75f - u->cards[u->card].y;
    u->outdated |= fabsf(height - u->cards[u->card].height) > 1;
    u->cards[u->card].height = height;
}

box ui_row(ui *u, float height)
{
    box row = {u->row.x, u->row.y, u->row.width, height};
    u->row.y += height;
    return row;
}

void ui_heading(ui *u, const char *text)
{
    ui_row(u, 4);
    canvas_text(u->canvas, ui_row(u, UI_ROW - 2), ALIGN_LEFT, FONT_HEADING, COLOR_ACCENT, text);
}

void ui_note(ui *u, uint32_t color, const char *text)
{
    ui_row(u, canvas_paragraph(u->canvas, u->row, ALIGN_LEFT, FONT_SMALL, color, text));
}

void ui_fact(ui *u, const char *label, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    box row = ui_row(u, UI_ROW - 4);
    canvas_text(u->canvas, row, ALIGN_LEFT, FONT_SMALL, COLOR_FAINT, label);
    canvas_text(u->canvas, row, ALIGN_RIGHT, FONT_SMALL, COLOR_TEXT, text);
}

static bool was_pressed(const ui *u, box b)
{
    return u->pressed_card == u->card && box_holds(b, u->press);
}

static bool clicked(const ui *u, box b)
{
    return u->pressed && was_pressed(u, b);
}

static uint32_t track_color(const ui *u, box b)
{
    return box_holds(b, u->mouse) ? COLOR_HOVER : COLOR_TRACK;
}

bool ui_button(ui *u, box b, const char *label)
{
    canvas_box(u->canvas, b, CONTROL_RADIUS, track_color(u, b));
    canvas_text(u->canvas, b, ALIGN_CENTRE, FONT_BODY, COLOR_TEXT, label);
    return clicked(u, b);
}

int ui_buttons(ui *u, const char *const *labels, int count)
{
    const float gap = 4;
    box row = ui_row(u, UI_ROW + gap);
    float step = (row.width + gap) / (float)count;
    int pressed = -1;
    for (int i = 0; i < count; i++)
        if (ui_button(u, (box){row.x + step * (float)i, row.y + gap / 2, step - gap, UI_ROW},
                      labels[i]))
            pressed = i;
    return pressed;
}

bool ui_switch(ui *u, const char *label, const char *key, bool *on)
{
    const float width = 28, radius = 7;
    box row = ui_row(u, UI_ROW);
    bool flipped = clicked(u, row);
    *on ^= flipped;
    box track = {row.x + row.width - width, row.y + UI_ROW / 2 - radius, width, 2 * radius};
    point knob = {track.x + (*on ? width - radius : radius), track.y + radius};
    canvas_box(u->canvas, track, radius, *on ? COLOR_ACCENT : track_color(u, row));
    canvas_disc(u->canvas, knob, radius - 2, *on ? COLOR_CARD : COLOR_FAINT);
    canvas_text(u->canvas, row, ALIGN_LEFT, FONT_BODY, COLOR_TEXT, label);
    row.width -= width + radius;
    canvas_text(u->canvas, row, ALIGN_RIGHT, FONT_SMALL, COLOR_FAINT, key_labels(key).text);
    return flipped;
}

/* Draws the track along `line`, and lets a press within `grip` move its knob. */
static bool slide(ui *u, box line, box grip, float *fraction)
{
    const float thickness = 4;
    float start = line.x + KNOB_RADIUS, travel = line.width - 2 * KNOB_RADIUS;
    bool dragged = u->held && was_pressed(u, grip);
    *fraction = fminf(fmaxf(dragged ? (u->mouse.x - start) / travel : *fraction, 0), 1);

    point knob = {start + *fraction * travel, line.y + line.height / 2};
    box track = {line.x, knob.y - thickness / 2, line.width, thickness};
    canvas_box(u->canvas, track, thickness / 2, track_color(u, grip));
    track.width = knob.x - track.x;
    canvas_box(u->canvas, track, thickness / 2, COLOR_ACCENT);
    canvas_disc(u->canvas, knob, KNOB_RADIUS, COLOR_TEXT);
    return dragged;
}

bool ui_slider(ui *u, const char *label, const char *reading, float *value, float low, float high)
{
    box text = ui_row(u, UI_ROW - 2), below = ui_row(u, 2 * KNOB_RADIUS);
    box whole = {text.x, text.y, text.width, text.height + below.height + ui_row(u, 2).height};
    float fraction = (*value - low) / (high - low);
    bool dragged = slide(u, below, whole, &fraction);
    if (dragged)
        *value = fraction < 1 ? low + fraction * (high - low) : high;
    canvas_text(u->canvas, text, ALIGN_LEFT, FONT_BODY, COLOR_TEXT, label);
    canvas_text(u->canvas, text, ALIGN_RIGHT, FONT_SMALL, COLOR_FAINT, reading);
    return dragged;
}

void ui_type(ui *u, const char *text)
{
    ui_field *field = &u->field;
    size_t length = field->untouched ? 0 : strlen(field->text);
    field->untouched = false;
    field->text[length - (*text == '\b' && length > 0)] = '\0';
    if (*text != '\b')
        SDL_strlcat(field->text, text, sizeof field->text);
}

/* A comma could be a decimal point or could mark thousands, so it is refused with the rest. */
static bool take_typed(ui *u, const char *label, float *value, ui_scale scale)
{
    ui_field field = u->field;
    u->field = (ui_field){0};
    char *end;
    float typed = strtof(field.text, &end);
    float least = scale.low < 0 ? -scale.most : scale.low;
    if (field.untouched || !field.text[0])
        return false;
    if (end[strspn(end, " ")] || !(typed >= least && typed <= scale.most)) {
        snprintf(u->refusal, sizeof u->refusal,
                 "%s: “%s” is not a number from %g to %g, such as 2.5.", label, field.text, least,
                 scale.most);
        return false;
    }
    *value = typed;
    return true;
}

bool ui_number(ui *u, const char *label, const char *unit, float *value, ui_scale scale)
{
    const float label_width = 60, reading_width = 58, gap = 5;
    box row = ui_row(u, UI_ROW - 2);
    box line = {row.x + label_width, row.y, row.width - label_width - reading_width - gap,
                row.height};
    box reading = {row.x + row.width - reading_width, row.y + 1, reading_width, row.height - 2};
    int id = ++u->numbers;
    bool changed = u->field.row == id && u->field.entered && take_typed(u, label, value, scale);

    float span = scale.high - scale.low;
    float fraction = powf(fmaxf(*value - scale.low, 0) / span, 1 / scale.curve);
    if (slide(u, line, line, &fraction)) {
        *value = fminf(scale.low + powf(fraction, scale.curve) * span, scale.high);
        changed = true;
    }
    if (clicked(u, reading) && !u->field.row) {
        u->field = (ui_field){.row = id, .untouched = true};
        snprintf(u->field.text, sizeof u->field.text, "%g", *value);
    }
    char text[sizeof u->field.text + 16];
    bool typing = u->field.row == id;
    if (typing)
        snprintf(text, sizeof text, "%s|", u->field.text);
    else
        snprintf(text, sizeof text,
                 fabsf(*value) >= 100 && fabsf(*value) < 1e6f ? "%.0f%s" : "%.3g%s", *value, unit);
    canvas_text(u->canvas, row, ALIGN_LEFT, FONT_BODY, COLOR_TEXT, label);
    canvas_box(u->canvas, reading, CONTROL_RADIUS, typing ? COLOR_ACCENT : track_color(u, reading));
    canvas_text(u->canvas, reading, ALIGN_CENTRE, FONT_SMALL, typing ? COLOR_CARD : COLOR_TEXT,
                text);
    return changed;
}

bool ui_choice(ui *u, const char *reading, uint32_t *index, uint32_t count)
{
    box row = ui_row(u, UI_ROW + 4);
    box face = {row.x, row.y + 2, row.width, UI_ROW};
    box back = {face.x, face.y, UI_ROW, UI_ROW};
    box forward = {face.x + face.width - UI_ROW, face.y, UI_ROW, UI_ROW};
    bool stepped = ui_button(u, face, reading);
    canvas_text(u->canvas, back, ALIGN_CENTRE, FONT_BODY, COLOR_FAINT, "◂");
    canvas_text(u->canvas, forward, ALIGN_CENTRE, FONT_BODY, COLOR_FAINT, "▸");
    back.width = face.width / 3;
    if (stepped)
        *index = (*index + (clicked(u, back) ? count - 1 : 1)) % count;
    return stepped;
}
