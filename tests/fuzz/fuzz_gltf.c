#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *root = fuzz_parse(data, size);
    bool leaves = fuzz_leaves_folder(root);
    json_decref(root);
    if (leaves)
        return 0;
    /* Choosing a camera takes far longer than reading, so most inputs are given one. */
    static const char scene[] = "{\"objects\": [{\"model\": \"input.gltf\", \"animation\": true}],"
                                "\"cameras\": [{\"position\": [0, 0, 3], \"target\": [0, 0, 0]}]}";
    fuzz_write("input.gltf", data, size);
    fuzz_write("input.json", scene, sizeof scene - 1);
    bool bare = sgi_hash(size) % 256 == 0;
    fuzz_import(bare ? "input.gltf" : "input.json",
                &(sgi_import_desc){.struct_size = sizeof(sgi_import_desc), .host = &fuzz_host});
    return 0;
}
