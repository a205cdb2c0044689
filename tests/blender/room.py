"""A room with a window, and one source of light of each kind. It is built inside Blender."""

import importlib
import math
from typing import Any

bpy: Any = importlib.import_module("bpy")

Vector = tuple[float, float, float]


def material(color: Vector) -> tuple[Any, Any]:
    """A matte one, and its shader's inputs."""
    made = bpy.data.materials.new("paint")
    made.use_nodes = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Specular" if "Specular" in inputs else "Specular IOR Level"].default_value = 0
    return made, inputs


def box(name: str, low: Vector, high: Vector, paint: Any) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=[(a + b) / 2 for a, b in zip(low, high)],
                                    scale=[b - a for a, b in zip(low, high)])
    bpy.context.object.name = name
    bpy.context.object.data.materials.append(paint)


def place(name: str, data: Any, position: Vector, degrees: Vector) -> Any:
    made = bpy.data.objects.new(name, data)
    made.location, made.rotation_euler = position, [math.radians(angle) for angle in degrees]
    bpy.context.scene.collection.objects.link(made)
    return made


def lamp(kind: str, position: Vector, degrees: Vector, **settings: object) -> Any:
    light = bpy.data.lights.new(kind.lower(), kind)
    for name, value in settings.items():
        setattr(light, name, value)
    return place(kind.lower(), light, position, degrees)


def add_sun() -> None:
    lamp("SUN", (0, 0, 5), (-55, 0, -25), energy=7.3, color=(1, 0.9, 0.8), angle=0.02)


def add_point() -> None:
    lamp("POINT", (1.2, 0.6, 1.6), (0, 0, 0), energy=31, color=(1, 0.6, 0.3), shadow_soft_size=0.1)


def add_spot() -> None:
    lamp("SPOT", (-1, 0.2, 2.3), (25, 15, 0), energy=120, spot_size=1.4, spot_blend=0.6,
         shadow_soft_size=0.02)


def add_area() -> None:
    """A strip near the walls, so that its length and its turn show."""
    lamp("AREA", (-0.6, 1.2, 2.1), (0, 0, 25), energy=25, shape="RECTANGLE", size=1.1,
         size_y=0.2).scale = (2, 1, 1)


def add_panel() -> None:
    paint, inputs = material((0, 0, 0))
    (inputs.get("Emission") or inputs["Emission Color"]).default_value = (0.3, 1, 0.5, 1)
    inputs["Emission Strength"].default_value = 3
    box("panel", (-1.99, 0.4, 0.9), (-1.95, 1.6, 1.7), paint)


def add_world() -> None:
    """Its colour is its direction, so that any turn or mirroring shows."""
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.use_nodes = True
    nodes, links = world.node_tree.nodes, world.node_tree.links
    mapping = nodes.new("ShaderNodeMapping")
    mapping.inputs["Location"].default_value = (1, 1, 1)
    links.new(nodes.new("ShaderNodeTexCoord").outputs["Generated"], mapping.inputs["Vector"])
    links.new(mapping.outputs[0], nodes["Background"].inputs["Color"])
    nodes["Background"].inputs["Strength"].default_value = 1.5


SOURCES = {"sun": add_sun, "point": add_point, "spot": add_spot, "area": add_area,
           "panel": add_panel, "world": add_world}


def clear() -> None:
    data = bpy.data
    data.batch_remove([*data.objects, *data.meshes, *data.materials, *data.lights, *data.cameras])
    bpy.context.scene.world = None


def build(*sources: str) -> None:
    clear()
    white, red, blue = (material(c)[0] for c in [(0.6, 0.6, 0.6), (0.6, 0.1, 0.1), (0.1, 0.2, 0.5)])
    box("floor", (-2.2, -2.7, -0.2), (2.2, 2.2, 0), white)
    box("ceiling", (-2.2, -2.7, 2.5), (2.2, 2.2, 2.7), white)
    box("west", (-2.2, -2.5, 0), (-2, 2, 2.5), white)
    box("east", (2, -2.5, 0), (2.2, 2, 2.5), red)
    box("south", (-2.2, -2.7, 0), (2.2, -2.5, 2.5), white)
    box("left", (-2.2, 2, 0), (-0.4, 2.2, 2.5), white)
    box("right", (1.4, 2, 0), (2.2, 2.2, 2.5), white)
    box("sill", (-0.4, 2, 0), (1.4, 2.2, 0.8), white)
    box("lintel", (-0.4, 2, 2.1), (1.4, 2.2, 2.5), white)
    box("chest", (-1.3, 0.7, 0), (-0.6, 1.4, 0.6), blue)
    place("aside", bpy.data.cameras.new("aside"), (0, 0, 1), (0, 0, 0))
    eye = bpy.context.scene.camera = place("eye", bpy.data.cameras.new("eye"), (0, -2.3, 1.3),
                                           (85, 0, 0))
    eye.data.sensor_fit, eye.data.lens = "VERTICAL", 22
    for source in sources:
        SOURCES[source]()
