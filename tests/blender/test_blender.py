"""Both directions against Cycles, and the add-on's handling of files. `run` starts it."""

import importlib
import json
import math
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE))

bpy: Any = importlib.import_module("bpy")
numpy: Any = importlib.import_module("numpy")
room: Any = importlib.import_module("room")

WIDTH, HEIGHT = 96, 56
SAMPLES = 48
# Pictures are compared in means of this many pixels each way, which hides Cycles' noise.
BLOCK = 8
# Before 4.0 a spot also dims with the cosine, which an export cannot know of. These are its means
# over the room's spot, and over the wide one that stands for an area light.
SPOT_LOSS = {"spot": 0.91, "area": 0.7} if bpy.app.version < (4, 0) else {}


def softgi(*words: object) -> str:
    done = subprocess.run(["softgi", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(done.stderr)
    return done.stderr


def read(path: str) -> Any:
    """Rows of RGB, from the bottom."""
    if path.endswith(".pfm"):
        data = Path(path).read_bytes().split(b"\n", 3)[3]
        return numpy.frombuffer(data, "<f4").reshape(HEIGHT, WIDTH, 3)
    return numpy.array(bpy.data.images.load(path).pixels[:]).reshape(HEIGHT, WIDTH, 4)[:, :, :3]


def draw(source: str, path: str, *options: str) -> Any:
    softgi("render", source, "-o", path, "--size", f"{WIDTH}x{HEIGHT}", *options)
    return read(path)


def cycles(name: str) -> Any:
    """The radiance. NAME.png is what Blender shows of it."""
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    scene.cycles.samples, scene.cycles.use_denoising = SAMPLES, False
    scene.cycles.pixel_filter_type = "BOX"
    bpy.ops.render.render()
    for kind, depth, suffix in ("PNG", "8", ".png"), ("OPEN_EXR", "32", ".exr"):
        scene.render.image_settings.file_format = kind
        scene.render.image_settings.color_depth = depth
        bpy.data.images["Render Result"].save_render(name + suffix)
    return read(name + ".exr")


def save(name: str) -> None:
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name + ".blend").resolve()))


def export(name: str) -> str:
    save(name)
    bpy.ops.softgi.export()
    return name + ".softgi.json"


def glb(path: str) -> Any:
    return sys.modules["softgi"].Glb(Path(path)).root


def import_with_defaults(path: str) -> float:
    """Returns the exposure that the file was written with."""
    room.clear()
    bpy.ops.import_scene.gltf(filepath=path)
    eye = bpy.data.objects["eye"]
    bpy.context.scene.camera = eye if eye.type == "CAMERA" else eye.children[0]
    return float(glb(path)["extras"]["softgi"]["exposure"])


class Pictures(unittest.TestCase):
    def assert_alike(self, name: str, result: Any, truth: Any, energy: float = 0.06,
                     error: float = 0.1) -> None:
        """Limits on the ratio of the sums, and on the sum of differences over that of the truth."""
        got, true = (picture.reshape(-1, BLOCK, WIDTH // BLOCK, BLOCK, 3).mean((1, 3))
                     for picture in (result, truth))
        ratio, difference = got.sum() / true.sum(), abs(got - true).sum() / true.sum()
        print(f"{name:32} energy {ratio:.3f}  error {difference:.3f}", file=sys.stderr)
        with self.subTest(name):
            self.assertAlmostEqual(ratio, 1, delta=energy)
            self.assertLess(difference, error)

    def test_each_source_goes_both_ways(self) -> None:
        for name in room.SOURCES:
            room.build(name)
            softgi("bake", export(name), "-o", f"{name}.sgi", "--quality", "preview")
            ours = draw(f"{name}.sgi", f"{name}.pfm")
            self.assert_alike(f"{name}, from Blender", ours, cycles(f"{name}-before"))
            softgi("export", f"{name}.sgi", "-o", f"{name}.glb")
            exposure = import_with_defaults(f"{name}.glb")
            exposure *= SPOT_LOSS.get(name, 1)
            # The spot that stands for the strip has its flux, but not its length.
            self.assert_alike(f"{name}, to Blender", cycles(f"{name}-after") / exposure, ours,
                              error=0.3 if name == "area" else 0.1)

    def test_a_plain_export_keeps_its_balance_in_every_lighting_mode(self) -> None:
        room.build("sun", "point", "panel")
        bpy.ops.export_scene.gltf(filepath="plain.glb", export_lights=True, export_cameras=True)
        ours = draw("plain.glb", "plain.pfm", "--camera", "eye", "--quality", "preview")
        self.assert_alike("plain export", ours, cycles("plain"))
        direct = ["--camera", "eye", "--quality", "none", "--view", "direct"]
        standard = draw("plain.glb", "standard.pfm", *direct)
        option = next(name for name in bpy.ops.export_scene.gltf.get_rna_type().properties.keys()
                      if name.endswith("lighting_mode"))
        for mode in "COMPAT", "RAW":
            bpy.ops.export_scene.gltf(filepath="mode.glb", export_lights=True, export_cameras=True,
                                      **{option: mode})
            self.assert_alike(mode, draw("mode.glb", "mode.pfm", *direct), standard, 1e-4, 1e-4)

    def test_a_bright_level_looks_the_same_on_screen_and_comes_back(self) -> None:
        """It has what Blender cannot make: baked lights, a sky with a sun in it, a tinted sign."""
        room.build("point", "spot", "panel")
        paint = bpy.data.objects["panel"].data.materials[0].node_tree
        texture = paint.nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.new("sign", 16, 16)
        texture.image.generated_color = (1, 0.7, 1, 1)
        inputs = paint.nodes["Principled BSDF"].inputs
        paint.links.new(texture.outputs[0], inputs.get("Emission") or inputs["Emission Color"])
        export("level")
        sky = numpy.full((64, 128, 3), (20, 30, 50), "<f4")
        sky[44, 40] = 1e5
        Path("sky.pfm").write_bytes(b"PF\n128 64\n-1\n" + sky.tobytes())
        Path("level.json").write_text(json.dumps({
            "sky": {"image": "sky.pfm", "rotation": 20, "mode": "baked"},
            "objects": [{"model": "level.softgi.glb",
                         "nodes": [{"name": "panel", "material": {"emission": [60, 30, 5]}}]}],
            "lights": [{"name": "point", "mode": "baked", "intensity": 60},
                       {"name": "spot", "mode": "mixed", "intensity": 200, "inner_angle": 0}],
            "cameras": [{"name": "eye", "exposure": 0}]}))
        softgi("bake", "level.json", "-o", "level.sgi", "--quality", "preview")
        softgi("export", "level.sgi", "-o", "level.glb")
        ours = draw("level.sgi", "level.pfm")
        exposure = import_with_defaults("level.glb")
        self.assert_alike("level, to Blender", cycles("level-after") / exposure, ours)
        self.assert_alike("level, on screen", read("level-after.png"),
                          draw("level.sgi", "level.png"), 0.1, 0.15)
        self.assert_alike("level, back in softgi",
                          draw("level.glb", "again.pfm", "--quality", "preview"), ours, 0.01, 0.02)


class Files(unittest.TestCase):
    def setUp(self) -> None:
        room.build("point")
        self.addCleanup(setattr, bpy.context.scene, "softgi_follow", False)

    def test_the_viewer_opens_once_and_each_save_keeps_its_edits(self) -> None:
        save("follow")
        self.assertFalse(Path("follow.softgi.glb").exists())
        scene_file = Path("follow.softgi.json").resolve()
        with mock.patch("subprocess.Popen") as start:
            start.return_value.poll.return_value = None
            bpy.ops.softgi.view()
            bpy.ops.softgi.view()
        start.assert_called_once()
        self.assertEqual(start.call_args.args[0][1:], ["view", scene_file])
        edited = json.dumps({**json.loads(scene_file.read_text()),
                             "lights": [{"name": "point", "color": [0, 0, 1]}]})
        scene_file.write_text(edited)
        direct = ["--quality", "none", "--view", "direct"]
        before = draw(str(scene_file), "follow.pfm", *direct)

        bpy.data.lights["point"].energy *= 2
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.wm.save_mainfile()
        self.assertEqual(bpy.context.mode, "EDIT_MESH")
        bpy.ops.object.mode_set(mode="OBJECT")
        after = draw(str(scene_file), "follow.pfm", *direct)
        self.assertEqual(scene_file.read_text(), edited)
        self.assertAlmostEqual(after.sum() / before.sum(), 2, places=3)
        self.assertEqual(after[:, :, 0].sum(), 0)

    def test_a_file_of_the_user_is_kept(self) -> None:
        bpy.ops.export_scene.gltf(filepath="mine.softgi.glb")
        path = Path("mine.softgi.glb")
        for content in path.read_bytes(), b"notes":
            path.write_bytes(content)
            self.assertRaisesRegex(RuntimeError, "so it is kept", export, "mine")
            self.assertEqual(path.read_bytes(), content)

    def test_a_failure_leaves_the_earlier_export_and_no_draft(self) -> None:
        export("full")
        earlier = Path("full.softgi.glb").read_bytes()
        room.add_sun()
        with mock.patch("os.fsync", side_effect=OSError("no space left")):
            self.assertRaisesRegex(RuntimeError, "no space left", export, "full")
        self.assertEqual(Path("full.softgi.glb").read_bytes(), earlier)
        self.assertEqual(list(Path().glob(".softgi-*")), [])

    def test_radii_and_properties_travel_and_the_blend_file_stays_as_it_was(self) -> None:
        room.build("area", "sun", "point", "spot", "world")
        bpy.data.lights["area"]["mode"] = "baked"
        bpy.data.objects["spot"].hide_render = True
        kinds = bpy.data.scenes, bpy.data.worlds, bpy.data.objects, bpy.data.cameras
        save("keys")
        names, picture = [kind.keys() for kind in kinds], cycles("keys")
        bpy.ops.softgi.export()
        bpy.data.images["Render Result"].save_render("kept.exr")
        self.assertTrue(numpy.array_equal(read("kept.exr"), picture))
        self.assertEqual([kind.keys() for kind in kinds], names)
        root = glb("keys.softgi.glb")
        pairs = zip(root["extensions"]["KHR_lights_punctual"]["lights"],
                    root["extras"]["softgi"]["lights"])
        lights = {light["name"]: {**light["extras"], **keys} for light, keys in pairs}
        self.assertEqual(set(lights), {"area", "sun", "point"})
        self.assertEqual(lights["area"]["mode"], "baked")
        self.assertAlmostEqual(lights["point"]["radius"], 0.1)
        self.assertAlmostEqual(lights["sun"]["radius"], math.degrees(0.01))


def main() -> None:
    numpy.seterr(divide="ignore", invalid="ignore")  # Blender's importer divides by zero
    numpy.bool = bool  # Blender 3.4's importer uses this name, which NumPy has dropped
    bpy.ops.preferences.addon_install(filepath=str(HERE.parents[1] / "blender" / "softgi.py"))
    bpy.ops.preferences.addon_enable(module="softgi")
    bpy.context.scene.softgi_world_width = 128
    arguments = ["run", *sys.argv[sys.argv.index("--") + 1:]]
    if not unittest.main(argv=arguments, warnings="ignore", exit=False).result.wasSuccessful():
        raise AssertionError("tests failed")


if __name__ == "__main__":
    main()
