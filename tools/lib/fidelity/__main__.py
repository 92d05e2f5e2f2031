"""Renders the scenarios in OFFSTAGE_CORPUS, and prints how far each picture is from the references, in 8-bit levels."""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import offstage
from PIL import Image

from .measure import Score, score, standings, thumbnail
from .scenarios import Scenario, read_scenarios


def run(client: offstage.Client, scenario: Scenario, out: Path) -> Score:
    frame = client.render(scenario.job)
    frame.save(out / f"{scenario.name}.png")
    ours = thumbnail(Image.fromarray(frame.color), scenario.aspect)
    references = {}
    for renderer, path in sorted(scenario.references.items()):
        with Image.open(path) as picture:
            references[renderer] = thumbnail(picture, scenario.aspect)
    sheet = np.hstack([ours, *references.values()])[..., :3]
    Image.fromarray(sheet.round().astype(np.uint8)).save(out / f"{scenario.name}.sheet.png")
    return score(ours, references)


def summarise(scores: dict[str, Score]) -> None:
    apart = [name for name, each in scores.items() if not each.agrees]
    print(f"\n{len(scores) - len(apart)} of {len(scores)} agree. Those that do not: {', '.join(apart) or 'none'}\n")
    print(f"{'Renderer':20} {'Scenarios':>9} {'Its error':>10} {'Offstage':>9} {'Ratio':>6}")
    for row in standings(list(scores.values())):
        print(f"{row.peer:20} {row.scenarios:9} {row.theirs:10.2f} {row.ours:9.2f} {row.ours / row.theirs:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/fidelity", description=__doc__)
    parser.add_argument("--quality", choices=["standard", "high"], default="standard")
    parser.add_argument("--adapter", default="auto", help="as the server's option")
    parser.add_argument("--only", metavar="TEXT", default="", help="just the scenarios whose name holds this")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="for pictures (default: build/fidelity)")
    options = parser.parse_args()

    corpus = os.environ.get("OFFSTAGE_CORPUS")
    if not corpus or not Path(corpus, "scenarios.json").is_file():
        parser.error("set OFFSTAGE_CORPUS to a folder that has a scenarios.json: see docs/performance.md")
    scenarios = [each for each in read_scenarios(Path(corpus).resolve(), options.quality) if options.only in each.name]
    if not scenarios:
        parser.error(f'no scenario\'s name holds "{options.only}"')

    scores = {}
    try:
        with offstage.Client.local(adapter=options.adapter) as client:
            print(f"{client.info().adapter.name}, {options.quality} quality\n")
            print(f"{'Scenario':32} {'Nearest':>8} {'Allowed':>8} {'Traced':>8}")
            for scenario in scenarios:
                each = scores[scenario.name] = run(client, scenario, options.out)
                traced = "" if each.traced is None else f" {each.traced:8.1f}"
                print(f"{scenario.name:32} {each.nearest:8.1f} {each.allowed:8.1f}{traced}", flush=True)
    except (offstage.OffstageError, OSError) as error:
        # A figure that left a scenario out would not compare with any other.
        sys.exit(f"tools/fidelity: {scenarios[len(scores)].name}: {error}")
    summarise(scores)


if __name__ == "__main__":
    main()
