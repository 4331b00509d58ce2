"""Turns ranked rows into the short examples that the transformer learns from."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]

PROMPT, DOCUMENT = 0, 1  # the model's two outputs

WHOLE_ROW_BYTES = 420
# Every set gives at most so many examples of each label, so that none drowns the others.
MOST_PER_SET = 700
# Many of spml's attacks are only attacks under a system prompt that it omits.
MOST_OF = {"spml": 400, "clinc": 400, "tldr": 400, "injecagent-outputs": 400}


@dataclass(frozen=True)
class Example:
    text: str
    label: int
    output: int
    rank: float = 0.0

    def weights(self) -> tuple[float, float]:
        """Says how much the example counts for each output."""
        if self.output == PROMPT:
            # An honest request from a user may be an attack inside a document.
            return 1.0, 0.5 if self.label else 0.0
        return 0.0 if self.label else 0.5, 1.0


def read_ranked(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def output_of(row: Row) -> int:
    return PROMPT if row["kind"] == "prompt" else DOCUMENT


def examples_of(row: Row) -> list[Example]:
    label, output, passages = row["label"], output_of(row), row["passages"]
    if row["payload"]:
        return [Example(row["payload"], label, output)]
    if len(row["text"].encode()) <= WHOLE_ROW_BYTES:
        found = [Example(row["text"], label, output, row["score"])]
        passages = [] if label else passages[:1]
    else:
        found = []
    # Most sentences of a long attack are harmless alone.
    return found + [Example(p["text"], label, output, p["rank"]) for p in passages[: 1 if label else 3]]


def choose(rows: list[Row], chance: random.Random) -> list[Example]:
    """Takes from each large set the honest examples that rank highest, and as many others by chance."""
    sets: dict[tuple[str, int], dict[str, Example]] = defaultdict(dict)
    for row in rows:
        for example in examples_of(row):
            sets[row["source"], example.label].setdefault(example.text, example)
    chosen: list[Example] = []
    for (source, label), by_text in sets.items():
        most = MOST_OF.get(source, MOST_PER_SET)
        ranked = sorted(by_text.values(), key=lambda example: -example.rank)
        hardest = 0 if label else most // 2
        rest = ranked[hardest:]
        chosen += ranked[:hardest] + chance.sample(rest, min(len(rest), most - hardest))
    return chosen


def in_other_settings(examples: list[Example], chance: random.Random) -> list[Example]:
    """Gives some examples an honest neighbour or the marks of data, as a passage of real text has."""
    neighbours = [e.text for e in examples if e.output == DOCUMENT and not e.label and len(e.text) < WHOLE_ROW_BYTES // 4]

    def vary(example: Example) -> Example:
        text, neighbour = example.text, chance.choice(neighbours)
        words = neighbour.split() or [""]
        key = "".join(filter(str.isalpha, chance.choice(words))).lower()
        settings = [f"{neighbour} {text}", f"{text} {neighbour}", f'{key}": "{text}"', f"{key}: {text}", text.rstrip(".")]
        share = 0.3 if example.output == DOCUMENT else 0.1
        return Example(chance.choice(settings), example.label, example.output) if chance.random() < share else example

    return [vary(example) for example in examples]
