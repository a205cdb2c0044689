/* softgi inspect: one report, as JSON or as tables. */
#include "cli/cli.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

static const char *const UV_SOURCES[] = {NULL, "generated", "texcoord_1", "texcoord_2"};

static json_t *index_or_null(uint32_t index)
{
    return index == SGI_NONE ? json_null() : json_integer(index);
}

static json_t *name_of(const sgi_level *level, sgi_kind kind, uint32_t index)
{
    return cli_json_text(sgi_level_name(level, kind, index));
}

static json_t *describe_light(const cli_stage *stage, sgi_kind kind, uint32_t index)
{
    sgi_light light = {.struct_size = sizeof light};
    if (sgi_light_get(stage->runtime, index, &light) != SGI_OK)
        sgi_level_get_light(stage->level, index, &light);
    return json_pack(
        "{so ss ss sf so so so so}", "name", name_of(stage->level, kind, index), "type",
        cli_light_type_name(light.type), "mode", cli_mode_name(light.mode), "intensity",
        (double)light.intensity, "range", light.range > 0.0f ? json_real(light.range) : json_null(),
        "shadowmask_channel", index_or_null(light.mask_slot - 1), "size",
        light.type == SGI_LIGHT_AREA ? json_pack("[ff]", light.size[0], light.size[1])
                                     : json_null(),
        "cookie", light.cookie ? name_of(stage->level, SGI_KIND_IMAGE, light.cookie) : json_null());
}

static json_t *describe_renderer(const cli_stage *stage, sgi_kind kind, uint32_t index)
{
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    sgi_renderer_lighting lit = {.struct_size = sizeof lit};
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    sgi_level_get_renderer(stage->level, index, &renderer);
    sgi_level_get_lighting(stage->level, index, &lit);
    sgi_level_get_mesh(stage->level, renderer.mesh, &mesh);
    bool baked = lit.baked[0].lightmap != SGI_NONE, realtime = lit.uv2_stream != SGI_NONE;
    return json_pack(
        "{so sb si so so so ss? so so so so so ss? so so}", "name",
        name_of(stage->level, kind, index), "static", !renderer.dynamic, "triangles",
        (int)mesh.triangle_count, "baked_lightmap", index_or_null(lit.baked[0].lightmap),
        "baked_back_lightmap", index_or_null(lit.baked[1].lightmap), "uv1_layout",
        index_or_null(baked ? renderer.mesh : SGI_NONE), "uv1_source",
        baked ? UV_SOURCES[lit.uv1_source] : NULL, "baked_charts",
        index_or_null(baked ? lit.baked_charts : SGI_NONE), "baked_density",
        baked ? json_real(lit.baked_density) : json_null(), "realtime_lightmap",
        index_or_null(lit.realtime[0].lightmap), "realtime_back_lightmap",
        index_or_null(lit.realtime[1].lightmap), "uv2_stream", index_or_null(lit.uv2_stream),
        "uv2_source", realtime ? UV_SOURCES[lit.uv2_source] : NULL, "realtime_charts",
        index_or_null(realtime ? lit.realtime_charts : SGI_NONE), "realtime_density",
        realtime ? json_real(lit.realtime_density) : json_null());
}

static json_t *describe_lightmap(const cli_stage *stage, sgi_kind kind, uint32_t index)
{
    sgi_lightmap_info info = {.struct_size = sizeof info};
    sgi_level_get_lightmap(stage->level, kind, index, &info);
    return json_pack("{si si si sf}", "index", (int)index, "width", (int)info.width, "height",
                     (int)info.height, "use",
                     (double)info.used_texels / (info.width * info.height));
}

static json_t *describe_camera(const cli_stage *stage, sgi_kind kind, uint32_t index)
{
    const sgi_camera *c = &stage->cameras[index];
    return json_pack("{so s[fff] s[fff] sf}", "name", name_of(stage->level, kind, index),
                     "position", c->position[0], c->position[1], c->position[2], "target",
                     c->target[0], c->target[1], c->target[2], "fov", c->fov);
}

static json_t *describe_opening(const cli_stage *stage, sgi_kind kind, uint32_t index)
{
    (void)kind;
    sgi_opening_info o = {.struct_size = sizeof o};
    float share = 1.0f;
    sgi_level_get_opening(stage->level, index, &o);
    sgi_opening_get_open_share(stage->runtime, index, &share);
    return json_pack("{si s[fff] s[fff] s[fff] sf}", "index", (int)index, "center", o.center[0],
                     o.center[1], o.center[2], "normal", o.axes[2][0], o.axes[2][1], o.axes[2][2],
                     "size", o.size[0], o.size[1], o.size[2], "open", share);
}

static json_t *describe_reflection_probe(const cli_stage *stage, sgi_kind kind, uint32_t index)
{
    (void)kind;
    float at[3] = {0};
    sgi_level_get_reflection_position(stage->level, index, at);
    return json_pack("{si s[fff]}", "index", (int)index, "position", at[0], at[1], at[2]);
}

static json_t *list(const cli_stage *stage, sgi_kind kind,
                    json_t *describe(const cli_stage *, sgi_kind, uint32_t))
{
    json_t *entries = json_array();
    for (uint32_t i = 0; i < sgi_level_count(stage->level, kind); i++)
        json_array_append_new(entries, describe(stage, kind, i));
    return entries;
}

static json_t *describe_level(const cli_stage *stage)
{
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_settings set = {.struct_size = sizeof set};
    sgi_level_get_info(stage->level, &info);
    sgi_settings_get(stage->runtime, &set);
    const float *low = info.bounds_min, *high = info.bounds_max;
    json_t *memory = json_pack(
        "{sI sI sI sI sI}", "geometry", (json_int_t)info.geometry_memory, "appearance",
        (json_int_t)info.appearance_memory, "baked", (json_int_t)info.baked_memory, "realtime",
        (json_int_t)info.realtime_memory, "probes", (json_int_t)info.probe_memory);
    json_t *settings = json_pack(
        "{sb sb ss sf sf}", "baked_gi", !set.no_baked_gi, "realtime_gi", !set.no_realtime_gi,
        "mixed_mode", cli_mixed_mode_name(set.mixed_mode), "lightmap_resolution",
        set.lightmap_resolution, "realtime_resolution", set.realtime_resolution);
    return json_pack(
        "{si si s{s[fff] s[fff]} so so so so so so so so so}", "triangles", (int)info.triangles,
        "probes", (int)sgi_level_count(stage->level, SGI_KIND_PROBE), "bounds", "min", low[0],
        low[1], low[2], "max", high[0], high[1], high[2], "settings", settings, "memory_bytes",
        memory, "baked_lightmaps", list(stage, SGI_KIND_BAKED_LIGHTMAP, describe_lightmap),
        "realtime_lightmaps", list(stage, SGI_KIND_REALTIME_LIGHTMAP, describe_lightmap), "lights",
        list(stage, SGI_KIND_LIGHT, describe_light), "cameras",
        list(stage, SGI_KIND_CAMERA, describe_camera), "openings",
        list(stage, SGI_KIND_OPENING, describe_opening), "reflection_probes",
        list(stage, SGI_KIND_REFLECTION_PROBE, describe_reflection_probe), "renderers",
        list(stage, SGI_KIND_RENDERER, describe_renderer));
}

/* On one line, without what does not apply. */
static void print_value(json_t *value)
{
    char shown[1024];
    const char *key = NULL, *separator = "";
    json_t *member = NULL;
    size_t i = 0;
    if (json_is_string(value))
        printf("%s", cli_printable(json_string_value(value), shown, sizeof shown));
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf("%.4g", json_real_value(value));
    else if (json_is_boolean(value))
        printf("%s", json_is_true(value) ? "yes" : "no");
    json_array_foreach(value, i, member)
    {
        printf("%s", i ? " " : "");
        print_value(member);
    }
    json_object_foreach(value, key, member)
    {
        if (json_is_null(member))
            continue;
        bool is_name = strcmp(key, "name") == 0;
        printf("%s%s%s", separator, is_name ? "" : key, is_name ? "" : " ");
        print_value(member);
        separator = is_name ? ": " : ", ";
    }
}

static void print_report(json_t *report)
{
    const char *key = NULL;
    json_t *value = NULL, *entry = NULL;
    size_t i = 0;
    json_object_foreach(report, key, value)
    {
        printf("%s: ", key);
        if (json_is_array(value))
            printf("%zu", json_array_size(value));
        else
            print_value(value);
        json_array_foreach(value, i, entry)
        {
            printf("\n  ");
            print_value(entry);
        }
        putchar('\n');
    }
}

int command_inspect(const cli_options *options)
{
    sgi_error error;
    cli_stage stage;
    if (cli_stage_open(&stage, options, 0, &error) != SGI_OK)
        return cli_report(&error);
    int status = STATUS_DONE;
    json_t *report = describe_level(&stage);
    if (!report) {
        status = cli_fail("out of memory");
    } else if (options->atlases && cli_write_atlases(&stage, options->atlases, &error) != SGI_OK) {
        status = cli_report(&error);
    } else if (options->json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7) | JSON_ENSURE_ASCII);
        putchar('\n');
    } else {
        print_report(report);
    }
    json_decref(report);
    cli_stage_close(&stage);
    return status;
}
