"""A corpus's scenarios.json: what to render, and other renderers' pictures of it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Scenario:
    name: str
    aspect: float
    job: dict[str, Any]
    references: dict[str, Path]
    """By renderer."""


def read_scenarios(corpus: Path, quality: str) -> list[Scenario]:
    entries = json.loads((corpus / "scenarios.json").read_text(encoding="utf-8"))
    return [
        Scenario(
            name=entry["name"],
            aspect=entry["width"] / entry["height"],
            job=_job(corpus, entry, quality),
            references={renderer: corpus / path for renderer, path in entry["references"].items()},
        )
        for entry in entries
    ]


def _job(corpus: Path, entry: dict[str, Any], quality: str) -> dict[str, Any]:
    orbit = entry["orbit"]
    return {
        "objects": [{"model": str(corpus / entry["model"])}],
        "environment": {"image": str(corpus / entry["environment"]), "skybox": entry["skybox"]},
        "camera": {
            "width": entry["width"],
            "height": entry["height"],
            "fov": entry["verticalFov"],
            "orbit": {"theta": orbit["theta"], "phi": orbit["phi"], "distance": orbit["radius"]},
            "target": [entry["target"][axis] for axis in "xyz"],
        },
        "look": {"tonemap": "ACES", "quality": quality},  # The references' tone map.
    }
