"""Builds the engine into the wheel, for this machine or for GOOS and GOARCH."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The engine is linked statically, so one Linux wheel serves glibc and musl.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class EngineHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parents[1]
        target = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True)
        system, processor = target.split()
        self.scratch = tempfile.TemporaryDirectory()
        name = "vouchgate.exe" if system == "windows" else "vouchgate"
        engine = os.path.join(self.scratch.name, name)
        subprocess.run(
            [
                "go",
                "build",
                "-trimpath",
                "-ldflags=-s -w",
                "-o",
                engine,
                "./cmd/vouchgate",
            ],
            cwd=checkout,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        build_data["force_include"][engine] = f"vouchgate/bin/{name}"
        for notice in ["LICENSE", "NOTICE"]:
            build_data["force_include"][str(checkout / notice)] = f"vouchgate/{notice}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + PLATFORMS[f"{system}/{processor}"]

    def finalize(
        self, version: str, build_data: dict[str, Any], artifact_path: str
    ) -> None:
        self.scratch.cleanup()
