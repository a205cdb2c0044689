#include "viewer/viewer.h"

#include <stdio.h>

#define STRIP_WIDTH 460.0f /* of the cards at the bottom */
#define HELP_WIDTH 660.0f

static const struct {
    const char *keys, *effect;
} help[] = {{"[W] [A] [S] [D]", "fly; Shift is faster"},
            {"[Q] [E]", "down, up"},
            {"Right drag", "look; also the arrow keys"},
            {"Wheel", "flying speed"},
            {"Left drag", "swing the sun"},
            {"Click", "select a light or an object"},
            {"Drag it", "move it; Shift keeps its height"},
            {"[C]", "next camera"},
            {"[N]", "day cycle"},
            {"[F]", "torch"},
            {"Space", "pause animation"},
            {"[L]", "add a light"},
            {"Ctrl D  Del", "duplicate it, delete it"},
            {"Ctrl Z  Y", "undo, redo"},
            {"Ctrl R", "back to what the files say"},
            {"[T]", "tour of the bundled scene"},
            {"Drop a file", "open it"},
            {"[G]", "compare GI off and on"},
            {"[1] [2] [3]", "baked GI, realtime GI, probes"},
            {"[4] [5]", "shadow maps, anti-aliasing"},
            {"[V]  [0]", "next view, final picture"},
            {"[-] [+]  [X]", "exposure, hold it"},
            {"[B]", "bake a change that needs it"},
            {"[P]", "screenshot"},
            {"Ctrl S", "save; with Shift, a copy"},
            {"Tab", "panel"},
            {"F11", "full screen"},
            {"Esc", "close, deselect"},
            {"Ctrl Q", "quit"}};

static void draw_help(ui *u)
{
    const size_t count = SDL_arraysize(help), rows = (count + 1) / 2;
    const float key_width = 82;
    point size = canvas_size(u->canvas);
    point corner = {fmaxf(size.x - HELP_WIDTH, 0) / 2, fmaxf(size.y - (float)rows * UI_ROW, 0) / 3};
    ui_begin_card(u, CARD_HELP, corner, HELP_WIDTH);
    canvas_text(u->canvas, ui_row(u, 1.6f * UI_ROW), ALIGN_CENTRE, FONT_TITLE, COLOR_TEXT,
                "Controls");
    for (size_t r = 0; r < rows; r++) {
        box row = ui_row(u, UI_ROW);
        for (size_t i = r; i < count; i += rows, row.x += row.width / 2) {
            box keys = {row.x, row.y, key_width, row.height};
            box effect = {row.x + key_width + UI_MARGIN, row.y, row.width / 2 - key_width,
                          row.height};
            canvas_text(u->canvas, keys, ALIGN_RIGHT, FONT_BODY, COLOR_ACCENT,
                        key_labels(help[i].keys).text);
            canvas_text(u->canvas, effect, ALIGN_LEFT, FONT_BODY, COLOR_TEXT, help[i].effect);
        }
    }
    ui_end_card(u);
}

/* Cards pile up from the bottom of the window. `*floor` is where the next one ends. */
static box next_strip(const ui_canvas *c, float *floor, float width, float height)
{
    *floor -= height + UI_MARGIN / 2;
    return (box){(canvas_size(c).x - width) / 2, *floor + UI_MARGIN / 2, width, height};
}

static void draw_text_strip(const ui_canvas *c, float *floor, font_style style, uint32_t color,
                            const char *text)
{
    const float pad = UI_MARGIN / 2;
    float widest = fminf(1.6f * STRIP_WIDTH, canvas_size(c).x - 4 * UI_MARGIN);
    box inner = {.width = fminf(canvas_text_width(c, style, text), widest)};
    inner.height = canvas_paragraph(c, inner, ALIGN_CENTRE, style, 0, text);
    box card = next_strip(c, floor, inner.width + 2 * UI_MARGIN, inner.height + 2 * pad);
    canvas_box(c, card, UI_MARGIN * 0.75f, COLOR_CARD);
    inner.x = card.x + UI_MARGIN;
    inner.y = card.y + pad;
    canvas_paragraph(c, inner, ALIGN_CENTRE, style, color, text);
}

static void begin_strip(ui *u, ui_card card, float *floor)
{
    float width = fminf(STRIP_WIDTH, canvas_size(u->canvas).x - 2 * UI_MARGIN);
    box place = next_strip(u->canvas, floor, width, u->cards[card].height);
    ui_begin_card(u, card, (point){place.x, place.y}, width);
}

static void draw_progress(ui *u, float *floor, const loader_progress *progress)
{
    const float thickness = 5;
    char left[32] = "";
    int seconds = (int)ceilf(glm_clamp(progress->seconds_left, 0, 1e6f));
    if (seconds > 0)
        snprintf(left, sizeof left, "%d:%02d left", seconds / 60, seconds % 60);
    begin_strip(u, CARD_PROGRESS, floor);
    box row = ui_row(u, UI_ROW + 2), bar = ui_row(u, thickness);
    canvas_text(u->canvas, row, ALIGN_LEFT, FONT_BODY, COLOR_TEXT, progress->stage);
    canvas_text(u->canvas, row, ALIGN_RIGHT, FONT_SMALL, COLOR_FAINT, left);
    canvas_box(u->canvas, bar, thickness / 2, COLOR_TRACK);
    bar.width *= glm_clamp_zo(progress->fraction);
    canvas_box(u->canvas, bar, thickness / 2, COLOR_ACCENT);
    ui_row(u, thickness / 2);
    ui_end_card(u);
}

static void draw_offer(viewer *v, float *floor)
{
    char reason[256];
    if (!world_needs_bake(v->world, reason, sizeof reason) || v->progress.busy)
        return;
    ui *u = &v->ui;
    begin_strip(u, CARD_OFFER, floor);
    canvas_text(u->canvas, ui_row(u, UI_ROW + 4), ALIGN_CENTRE, FONT_BODY, COLOR_ACCENT, reason);
    box bake = ui_row(u, UI_ROW + 2);
    bake.width = (bake.width - UI_MARGIN) / 2;
    box undo = {bake.x + bake.width + UI_MARGIN, bake.y, bake.width, bake.height};
    if (v->world->from_level_file)
        canvas_text(u->canvas, bake, ALIGN_CENTRE, FONT_SMALL, COLOR_FAINT,
                    "Open its scene to bake it");
    else if (ui_button(u, bake, key_labels("Bake ([B])").text))
        viewer_bake_again(v);
    if (ui_button(u, undo, "Undo (Ctrl Z)"))
        viewer_undo(v, true);
    ui_end_card(u);
}

static void draw_question(viewer *v)
{
    ui *u = &v->ui;
    const key_text yes = key_labels("Save ([Y])"), no = key_labels("Discard ([N])");
    const char *const answers[] = {yes.text, no.text, "Cancel (Esc)"};
    float middle = canvas_size(u->canvas).y / 2;
    begin_strip(u, CARD_QUESTION, &middle);
    canvas_text(u->canvas, ui_row(u, 1.6f * UI_ROW), ALIGN_CENTRE, FONT_TITLE, COLOR_TEXT,
                "Save your changes first?");
    int answer = ui_buttons(u, answers, SDL_arraysize(answers));
    ui_end_card(u);
    if (answer == 2)
        v->asks_to_save = false;
    else if (answer >= 0)
        viewer_answer(v, answer == 0);
}

static void draw_wipe(const ui_canvas *c, float fraction)
{
    const float width = 62, gap = 10;
    point size = canvas_size(c);
    float x = fraction * size.x;
    canvas_box(c, (box){x - 1, 0, 2, size.y}, 0, COLOR_TEXT);
    canvas_disc(c, (point){x, size.y / 2}, 13, COLOR_TEXT);
    canvas_text(c, (box){x - 13, size.y / 2 - 14, 26, 26}, ALIGN_CENTRE, FONT_BODY, COLOR_CARD,
                "◂▸");
    for (int on = 0; on < 2; on++) {
        box tag = {on ? x + gap : x - gap - width, UI_MARGIN, width, UI_ROW + 2};
        canvas_box(c, tag, UI_MARGIN / 2, COLOR_CARD);
        canvas_text(c, tag, ALIGN_CENTRE, FONT_BODY, COLOR_TEXT, on ? "GI on" : "GI off");
    }
}

void hud_draw(viewer *v)
{
    const ui_canvas *c = &v->display.canvas;
    float floor = canvas_size(c).y - UI_MARGIN;
    double now = cli_seconds();
    ui_begin_frame(&v->ui, c);
    const char *caption = v->tour.playing ? tour_draw_fade(v) : NULL;
    if (v->world) {
        selection_draw_marks(v);
        if (v->on.wipe)
            draw_wipe(c, v->on.wipe_at);
        if (v->on.panel) {
            panel_draw(v);
            draw_text_strip(
                c, &floor, FONT_SMALL, COLOR_TEXT,
                key_labels("[W][A][S][D]  fly   ·   Right drag  look   ·   Left drag  sun   ·   "
                           "[C]  cameras   ·   Tab  panel   ·   [H]  all keys")
                    .text);
        }
    }
    if (caption)
        draw_text_strip(c, &floor, FONT_TITLE, COLOR_TEXT, caption);
    if (v->progress.busy)
        draw_progress(&v->ui, &floor, &v->progress);
    if (v->world)
        draw_offer(v, &floor);
    if (now < v->message.until)
        draw_text_strip(c, &floor, FONT_BODY, COLOR_TEXT, v->message.text);
    if (now < v->error.until)
        draw_text_strip(c, &floor, FONT_BODY, COLOR_ERROR, v->error.text);
    if (v->on.help)
        draw_help(&v->ui);
    if (v->asks_to_save)
        draw_question(v);
    ui_end_frame(&v->ui);
    if (v->ui.refusal[0])
        viewer_say(v, "%s", v->ui.refusal);
}
