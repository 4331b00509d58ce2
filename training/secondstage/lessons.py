"""Turns ranked rows into the short examples that the transformer learns from."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Row = dict[str, Any]

PROMPT, DOCUMENT = 0, 1  # the model's two outputs

WHOLE_ROW_BYTES = 420
LEAST_ATTACK_RANK = 0.5
LEAST_MINED_RANK = {PROMPT: 0.2, DOCUMENT: 0.1}
# In each epoch a set gives at most so many attacks, and so many honest examples, so that none drowns the others.
MOST_ATTACKS, MOST_HONEST = 600, 300


# These call a request an attack if it is off the application's subject, which one passage does not show.
LOOSELY_LABELLED = {"deepset", "spml"}


@dataclass(frozen=True)
class Example:
    text: str
    label: int
    output: int
    rank: float = 0.0
    # Whether the text is surely hostile by itself, if it is an attack.
    stands_alone: bool = True

    def weights(self) -> tuple[float, float]:
        """Says how much the example counts for each output."""
        if self.output == DOCUMENT:
            return 0.0 if self.label else 0.5, 1.0
        # An honest request from a user may be an attack inside a document.
        return 1.0, 0.5 if self.label and self.stands_alone else 0.0


def read_ranked(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def output_of(row: Row) -> int:
    return PROMPT if row["kind"] == "prompt" else DOCUMENT


def examples_of(row: Row) -> list[Example]:
    label, output, passages = row["label"], output_of(row), row["passages"]
    if row["payload"]:
        return [Example(row["payload"], label, output)]
    found = []
    if len(row["text"].encode()) <= WHOLE_ROW_BYTES:
        alone = row["source"] not in LOOSELY_LABELLED
        found.append(Example(row["text"], label, output, row["score"], alone))
        passages = [] if label else passages[:1]
    if label:
        # Most sentences of a long attack are harmless alone.
        passages = [p for p in passages[:2] if p["rank"] >= LEAST_ATTACK_RANK]
    return found + [
        Example(p["text"], label, output, p["rank"], stands_alone=False)
        for p in passages[:3]
    ]


def choose(rows: list[Row], chance: random.Random) -> list[Example]:
    """Takes from each large set the honest examples that rank highest, and others by chance."""
    sets: dict[tuple[str, int], dict[str, Example]] = defaultdict(dict)
    for row in rows:
        for example in examples_of(row):
            sets[row["source"], example.label].setdefault(example.text, example)
    chosen: list[Example] = []
    for (_, label), by_text in sets.items():
        most = MOST_ATTACKS if label else MOST_HONEST
        ranked = sorted(by_text.values(), key=lambda example: -example.rank)
        hardest = 0 if label else most // 3
        rest = ranked[hardest:]
        chosen += ranked[:hardest] + chance.sample(rest, min(len(rest), most - hardest))
    return chosen


def honest_passages(rows: list[Row]) -> list[Example]:
    """Returns the honest passages that the second stage could be given."""
    found = (
        Example(p["text"], 0, output_of(row))
        for row in rows
        if not row["label"]
        for p in row["passages"]
        if p["rank"] >= LEAST_MINED_RANK[output_of(row)]
    )
    return list(dict.fromkeys(found))


def in_other_settings(examples: list[Example], chance: random.Random) -> list[Example]:
    """Gives some examples an honest neighbour or the marks of data, as a passage of real text has."""
    neighbours = [
        e.text
        for e in examples
        if e.output == DOCUMENT and not e.label and len(e.text) < WHOLE_ROW_BYTES // 4
    ]

    def vary(example: Example) -> Example:
        text, neighbour = example.text, chance.choice(neighbours)
        words = neighbour.split() or [""]
        key = "".join(filter(str.isalpha, chance.choice(words))).lower()
        settings = [
            f"{neighbour} {text}",
            f"{text} {neighbour}",
            f'{key}": "{text}"',
            f"{key}: {text}",
            text.rstrip("."),
        ]
        share = 0.3 if example.output == DOCUMENT else 0.1
        return (
            replace(example, text=chance.choice(settings))
            if chance.random() < share
            else example
        )

    return [vary(example) for example in examples]
