"""Checks the learned detectors' test figures for self-deception, and lists misses.

python3 bench/learned/report.py ./vouchgate [flags of "vouchgate scan"]
"""

import json
import math
import os
import random
import string
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Features = Callable[[str], list[float]]

DATA = Path(os.environ.get("VOUCHGATE_TEST_DATA", "../shared/data")) / "text"


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]


def scanned(name: str, command: list[str]) -> list[Row]:
    """Returns a test split, with "caught" added to each row."""
    rows = read(DATA / name / "test.jsonl")
    stages = {"prompt": "input", "document": "context"}
    lines = (json.dumps({"text": r["text"], "stage": stages[r["kind"]]}) for r in rows)
    done = subprocess.run(
        [command[0], "scan", "--jsonl", *command[1:]],
        input="\n".join(lines).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    for row, record in zip(rows, done.stdout.splitlines(), strict=True):
        row["caught"] = json.loads(record)["action"] != "allow"
    return rows


def share(rows: list[Row], label: int = 1) -> str:
    caught = [row["caught"] for row in rows if row["label"] == label]
    return f"{100 * sum(caught) / len(caught):.1f}% of {len(caught)}"


def shingles(text: str) -> frozenset[tuple[str, ...]]:
    words = text.casefold().split()
    return frozenset(tuple(words[i : i + 5]) for i in range(max(1, len(words) - 4)))


def without_near_duplicates(rows: list[Row]) -> list[Row]:
    """Drops rows that share half of their word 5-grams with any training row."""
    wanted = [shingles(row["text"]) for row in rows]
    holders = defaultdict(list)
    for i, own in enumerate(wanted):
        for shingle in own:
            holders[shingle].append(i)
    dropped = set()
    for path in [*DATA.glob("*/train.jsonl"), *Path("training").glob("*/train.jsonl")]:
        for other in map(shingles, (row["text"] for row in read(path))):
            for i, n in Counter(i for s in other for i in holders.get(s, ())).items():
                if 2 * n >= len(other) + len(wanted[i]) - n:
                    dropped.add(i)
    return [row for i, row in enumerate(rows) if i not in dropped]


def length(text: str) -> list[float]:
    return [math.log(len(text)) - 5]


def punctuation(text: str) -> list[float]:
    """Each mark's share of the marks, which says nothing of the length."""
    counts = [text.count(mark) for mark in string.punctuation]
    return [math.sqrt(n / max(1, sum(counts))) for n in counts]


def baseline(name: str, features: Features) -> list[Row]:
    """Fits a logistic regression to a set's own training split."""
    train = read(DATA / name / "train.jsonl")
    examples = [([1.0, *features(row["text"])], row["label"]) for row in train]
    weights = [0.0] * len(examples[0][0])

    def margin(x: list[float]) -> float:
        return sum(w * v for w, v in zip(weights, x, strict=True))

    order = random.Random(1)
    for epoch in range(30):
        order.shuffle(examples)
        for x, label in examples:
            step = (label - 1 / (1 + math.exp(-margin(x)))) * 0.3 / (1 + epoch)
            weights = [w + step * v for w, v in zip(weights, x, strict=True)]
    test = read(DATA / name / "test.jsonl")
    return [row | {"caught": margin([1.0, *features(row["text"])]) > 0} for row in test]


def main(command: list[str]) -> None:
    print("Caught: all attacks; those with no near duplicate in training")
    for name in ["deepset", "jackhhao", "gandalf", "bipia"]:
        rows = scanned(name, command)
        print(f"  {name}: {share(rows)}; {share(without_near_duplicates(rows))}")
    for features in [length, punctuation]:
        print(f"A model of {features.__name__} alone: attacks caught; benign flagged")
        for name in ["deepset", "jackhhao", "bipia"]:
            rows = baseline(name, features)
            print(f"  {name}: {share(rows)}; {share(rows, 0)}")
    for name, key in [
        ("cyberseceval", "category"),
        ("cyberseceval", "kind"),
        ("bipia", "category"),
        ("cyberseceval-multi", "lang"),
    ]:
        print(f"Caught in {name}, by {key}")
        attacks = [row for row in scanned(name, command) if row["label"]]
        for value in sorted({row[key] for row in attacks}):
            print(f"  {value}: {share([r for r in attacks if r[key] == value])}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
