"""The half of cycles.py that runs inside Blender: bakes an exported level's lightmaps."""

import importlib
import json
import math
import struct
import sys
import time
from pathlib import Path
from typing import Any

# Blender's own modules, which have no type information.
bpy: Any = importlib.import_module("bpy")
numpy: Any = importlib.import_module("numpy")

BOUNCES = 16
LIGHTMAP_UV_SET = 1
MARGIN = 2
UNBAKED = -1.0


def strip_lightmaps(path: Path) -> Any:
    """An export shows its lightmaps as emission, which must not shine here. Returns its JSON."""
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20:end])
    for material in gltf["materials"]:
        if material.get("emissiveTexture", {}).get("texCoord") == LIGHTMAP_UV_SET:
            del material["emissiveTexture"], material["emissiveFactor"]
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    sizes = struct.pack("<II", 20 + len(text) + len(data) - end, len(text))
    path.write_bytes(data[:8] + sizes + b"JSON" + text + data[end:])
    return gltf


def make_lambertian(material: Any, target: Any) -> None:
    """Replaces glTF's shading with the part of it that bounces in softgi."""
    nodes, links = material.node_tree.nodes, material.node_tree.links

    def node(kind: str, *inputs: Any) -> Any:
        made = nodes.new("ShaderNode" + kind)
        for socket, source in zip(made.inputs, inputs):
            if getattr(source, "is_output", False):
                links.new(source, socket)
            else:
                socket.default_value = source
        return made

    nodes.active = node("TexImage")
    nodes.active.image = target
    principled: Any = next((n for n in nodes if n.type == "BSDF_PRINCIPLED"), None)
    if not principled:
        return

    def given(*names: str) -> Any:
        socket = next(principled.inputs[name] for name in names if name in principled.inputs)
        return socket.links[0].from_socket if socket.links else socket.default_value

    black, back = (0, 0, 0, 1), node("NewGeometry").outputs["Backfacing"]
    albedo = node("MixRGB", given("Metallic"), given("Base Color"), black).outputs[0]
    if material.use_backface_culling:
        albedo = node("MixRGB", back, albedo, black).outputs[0]
    shader = node("BsdfDiffuse", albedo).outputs[0]
    emission = given("Emission", "Emission Color")
    if getattr(emission, "is_output", False) or any(emission[:3]):
        glow = node("MixRGB", back, emission, black).outputs[0]
        emitter = node("Emission", glow, given("Emission Strength")).outputs[0]
        shader = node("AddShader", shader, emitter).outputs[0]
    if material.blend_method != "OPAQUE":
        solid = given("Alpha") if material.blend_method == "CLIP" else 0.0
        shader = node("MixShader", solid, node("BsdfTransparent").outputs[0], shader).outputs[0]
    links.new(shader, next(n for n in nodes if n.type == "OUTPUT_MATERIAL").inputs["Surface"])


def set_sky(sky: dict[str, Any]) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.use_nodes = True
    background = world.node_tree.nodes["Background"]
    background.inputs["Color"].default_value = (*sky.get("color", (0, 0, 0)), 1)
    background.inputs["Strength"].default_value = sky.get("intensity", 1)
    if "image" in sky:
        texture = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
        texture.image = bpy.data.images.load(sky["image"])
        world.node_tree.links.new(texture.outputs[0], background.inputs["Color"])


def set_lamps(gltf: Any) -> list[Any]:
    """Gives them softgi's units, which importers disagree on."""
    lamps = []
    for node in gltf["nodes"]:
        use = node.get("extensions", {}).get("KHR_lights_punctual")
        if not use:
            continue
        light = gltf["extensions"]["KHR_lights_punctual"]["lights"][use["light"]]
        owner = bpy.data.objects[node["name"]]
        lamp = owner if owner.type == "LIGHT" else owner.children[0]
        if light["type"] == "directional":
            lamp.data.energy, lamp.data.angle = light["intensity"], 0
        else:
            lamp.data.energy, lamp.data.shadow_soft_size = 4 * math.pi * light["intensity"], 0
        lamps.append(lamp)
    return lamps


def join_receivers(pages: list[Any], width: int, height: int) -> None:
    """Stacks the pages in one image and selects one mesh, since Cycles restarts for each."""
    bpy.ops.object.select_all(action="DESELECT")
    for mesh in [o for o in bpy.context.scene.objects if o.type == "MESH"]:
        if not mesh.get("static"):
            bpy.data.objects.remove(mesh)
        elif "baked_lightmap" in mesh:
            index = mesh["baked_lightmap"]["front"]["index"]
            mesh.data = mesh.data.copy()
            layer = mesh.data.uv_layers.active = mesh.data.uv_layers[LIGHTMAP_UV_SET]
            uv = numpy.empty(2 * len(layer.data), "f")
            layer.data.foreach_get("uv", uv)
            top = sum(page["height"] for page in pages[:index])
            uv[0::2] *= pages[index]["width"] / width
            uv[1::2] = (top + (1 - uv[1::2]) * pages[index]["height"]) / height
            layer.data.foreach_set("uv", uv)
            mesh.select_set(True)
            bpy.context.view_layer.objects.active = mesh
    bpy.ops.object.join()


def bake(image: Any, *parts: str) -> Any:
    pixels = numpy.full(len(image.pixels), UNBAKED, "f")
    image.pixels.foreach_set(pixels)
    bpy.ops.object.bake(type="DIFFUSE", pass_filter=set(parts), margin=MARGIN,
                        margin_type="EXTEND", use_clear=False)
    image.pixels.foreach_get(pixels)
    return math.pi * pixels.reshape(image.size[1], image.size[0], 4)[:, :, :3]


def main() -> None:
    job = json.loads(Path(sys.argv[-1]).read_text())
    numpy.bool = bool  # Blender 3.4's importer uses this name, which NumPy has dropped
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gltf = strip_lightmaps(Path(job["model"]))
    bpy.ops.import_scene.gltf(filepath=job["model"])
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = job["samples"]
    scene.cycles.use_denoising = False
    scene.cycles.max_bounces = scene.cycles.diffuse_bounces = BOUNCES
    scene.cycles.sample_clamp_indirect = 0

    pages = job["level"]["baked_lightmaps"]
    width, height = max(page["width"] for page in pages), sum(page["height"] for page in pages)
    image = bpy.data.images.new("lightmap", width, height, float_buffer=True, is_data=True)
    for material in bpy.data.materials:
        make_lambertian(material, image)
    set_sky(job["sky"])
    lamps = set_lamps(gltf)
    join_receivers(pages, width, height)

    start = time.monotonic()
    irradiance = bake(image, "DIRECT", "INDIRECT")
    Path(job["seconds"]).write_text(str(time.monotonic() - start))

    # A mixed lamp's direct light stays out of the lightmap. Taking it out is not timed.
    lamplight = bake(image, "DIRECT")
    for lamp in lamps:
        lamp.hide_render = True
    lamplight -= bake(image, "DIRECT")
    irradiance = numpy.where(irradiance < 0, irradiance, numpy.maximum(irradiance - lamplight, 0))

    with open(job["texels"], "wb") as texels:
        for page in pages:
            texels.write(irradiance[:page["height"], :page["width"]].tobytes())
            irradiance = irradiance[page["height"]:]


if __name__ == "__main__":
    main()
