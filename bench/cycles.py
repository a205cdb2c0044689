#!/usr/bin/env python3
"""Time and error of softgi's lightmap bake beside Blender Cycles' bake of the same UVs.

All lights are made mixed, and the sky and emission baked. Both sets of lightmaps are drawn by
softgi's renderer and measured against one path trace. softgi's time is the whole command, with
import and unwrapping; Cycles' is its bake call alone, with no denoiser.
"""

import argparse
import array
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# Error is measured on means of this many pixels each way, which hides the path trace's own noise.
BLOCK = 8


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def read_blocks(path: Path, panel: int = 0, panels: int = 1) -> list[float]:
    """Block sums of one of the panels that lie side by side in a PFM file."""
    _, size, _, data = path.read_bytes().split(b"\n", 3)
    pitch, height = map(int, size.split())
    values = array.array("f", data)
    width = pitch // panels

    def block(x: int, y: int, channel: int) -> float:
        starts = (3 * (row * pitch + panel * width + x) + channel for row in range(y, y + BLOCK))
        return sum(sum(values[start:start + 3 * BLOCK:3]) for start in starts)

    return [block(x, y, channel) for y in range(0, height, BLOCK) for x in range(0, width, BLOCK)
            for channel in range(3)]


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.scene: dict[str, Any] = json.loads(options.scene.read_text(encoding="utf-8-sig"))
        self.view = ["--view", "indirect", "--size", "256x144" if options.quick else "512x288"]
        if options.camera:
            self.view += ["--camera", options.camera]
        self.truth: list[float] = []

    def softgi(self, *words: object) -> str:
        return run(self.options.build / "softgi", *words, "--threads", self.options.threads)

    def bake(self, quality: str) -> tuple[Path, float]:
        edits = ["settings.realtime_gi=false", "probes={\"positions\":[]}"]
        edits += [f'lights.{light["name"]}.mode="mixed"' for light in self.scene.get("lights", [])]
        level = self.folder / f"{quality}.sgi"
        start = time.monotonic()
        self.softgi("bake", self.options.scene, "-o", level, "--quality", quality,
                    *(word for edit in edits for word in ("--set", edit)))
        return level, time.monotonic() - start

    def trace_truth(self, level: Path) -> None:
        image = self.folder / "truth.pfm"
        self.softgi("compare", level, "-o", image, "--samples", 64 if self.options.quick else 256,
                    *self.view)
        self.truth = read_blocks(image, panel=1, panels=3)
        if not any(self.truth):
            sys.exit("the camera sees no baked light")

    def bake_in_cycles(self, level: Path, samples: int) -> tuple[Path, float]:
        sky = dict(self.scene.get("sky", {}))
        if "image" in sky:
            sky["image"] = str((self.options.scene.parent / sky["image"]).resolve())
        model, texels = self.folder / "level.glb", self.folder / "texels"
        seconds, job = self.folder / "seconds", self.folder / "job.json"
        self.softgi("export", level, "-o", model, "--target", "engine")
        job.write_text(json.dumps({
            "model": str(model), "sky": sky, "samples": samples, "texels": str(texels),
            "seconds": str(seconds), "level": json.loads(self.softgi("inspect", level, "--json"))}))
        run("blender", "--background", "--factory-startup", "--threads", self.options.threads,
            "--python-exit-code", 1, "--python", HERE / "cycles_bake.py", "--", job)
        replaced = self.folder / "cycles.sgi"
        run(self.options.build / "bench" / "replace_lightmaps", level, texels, replaced)
        return replaced, float(seconds.read_text())

    def report(self, name: str, level: Path, seconds: float) -> None:
        image = self.folder / "result.pfm"
        self.softgi("render", level, "-o", image, *self.view)
        result, total = read_blocks(image), sum(self.truth)
        error = sum(abs(got - true) for got, true in zip(result, self.truth)) / total
        print(f"{name:24}{seconds:8.1f}{error:8.1%}{sum(result) / total:8.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="a scene file")
    parser.add_argument("--camera")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--samples", type=int, nargs="+", help="of Cycles, for each texel")
    parser.add_argument("--quick", action="store_true", help="a smaller truth and one Cycles bake")
    options = parser.parse_args()
    blender = shutil.which("blender")
    if not blender:
        print("Blender is not installed, so there is nothing to compare with.")
        return
    # A distribution's Blender takes its modules from the first Python on the path.
    os.environ["PATH"] = str(Path(blender).parent) + os.pathsep + os.environ["PATH"]

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        level, seconds = bench.bake("preview")
        bench.trace_truth(level)
        print(f"{'':24}{'seconds':>8}{'error':>8}{'energy':>8}")
        bench.report("softgi, preview", level, seconds)
        bench.report("softgi, default", *bench.bake("default"))
        for samples in options.samples or ([8] if options.quick else [16, 64, 256]):
            bench.report(f"Cycles, {samples} samples", *bench.bake_in_cycles(level, samples))


if __name__ == "__main__":
    main()
