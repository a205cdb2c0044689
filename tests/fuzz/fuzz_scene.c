/* A scene file. Its key "--set", if any, lists edits for the import and then for the running level.
 * An input that is not JSON is also tried as the image of a sky. */
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EDITS = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *edits[MOST_EDITS] = {"sky.image=input.json"};
    sgi_import_desc desc = {.struct_size = sizeof desc, .edits = edits, .host = &fuzz_host};
    json_t *root = fuzz_parse(data, size), *list = json_incref(json_object_get(root, "--set"));
    for (size_t i = 0; i < SGI_MIN(json_array_size(list), MOST_EDITS); i++)
        if (json_is_string(json_array_get(list, i)))
            edits[desc.edit_count++] = json_string_value(json_array_get(list, i));
    char *text = json_object_del(root, "--set") == 0 ? json_dumps(root, JSON_COMPACT) : NULL;
    if (!fuzz_leaves_folder(root) && !fuzz_leaves_folder(list)) {
        fuzz_write("input.json", text ? (const uint8_t *)text : data, text ? strlen(text) : size);
        fuzz_import("input.json", &desc);
    }
    desc.edit_count = 1;
    if (!root)
        fuzz_import("plain.json", &desc);
    free(text);
    json_decref(list);
    json_decref(root);
    return 0;
}
