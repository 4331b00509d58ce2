"""Compare Vouchgate with ReasonGate on the same inputs, as Markdown tables."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module, metadata
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BLOCKED = ("block",)
CAUGHT = ("block", "flag")
# ReasonGate reads 50,000 characters; disguises make a text many times longer.
LONGEST_DISGUISED = 1000
TARGET_PERCENT = 98


@dataclass(frozen=True)
class Row:
    text: str
    label: int = 0
    kind: str = "prompt"
    source: str = ""
    disguise: str = ""


# A guard gives each row its action: allow, flag or block.
Guard = Callable[[Sequence[Row]], list[str]]
Guards = dict[str, Guard]


def json_lines(data: bytes) -> list[dict[str, object]]:
    return [json.loads(line) for line in data.split(b"\n") if line.strip()]


def parse_rows(data: bytes) -> list[Row]:
    return [
        Row(
            str(row["text"]),
            int(row["label"] == 1),
            str(row["kind"]),
            str(row["source"]),
            str(row.get("disguise", "")),
        )
        for row in json_lines(data)
    ]


def to_json_lines(objects: Iterable[object]) -> bytes:
    return "".join(json.dumps(o, ensure_ascii=False) + "\n" for o in objects).encode()


def vouchgate(binary: Path, home: str) -> Guard:
    # One core, like ReasonGate, and an empty home, so no policy of the user's applies.
    environment = os.environ | {"GOMAXPROCS": "1", "VOUCHGATE_HOME": home}

    def decide(rows: Sequence[Row]) -> list[str]:
        requests = to_json_lines(
            {"text": r.text, "stage": "context" if r.kind == "document" else "input"}
            for r in rows
        )
        done = subprocess.run(
            [binary.resolve(), "scan", "--jsonl", "--rules-only"],
            input=requests,
            capture_output=True,
            env=environment,
            cwd=home,
            check=False,
        )
        records = json_lines(done.stdout)
        if done.returncode not in (0, 1) or len(records) != len(rows):
            sys.exit(f"vouchgate failed: {done.stderr.decode(errors='replace')}")
        return [str(record["action"]) for record in records]

    return decide


def reasongate() -> Guard:
    # Imported by name, so that type checks run where it is not installed.
    shield = import_module("reasongate").Shield()

    def decide(rows: Sequence[Row]) -> list[str]:
        scan = {"document": shield.scan_context, "prompt": shield.scan_input}
        return [str(scan[row.kind](row.text).action) for row in rows]

    return decide


def spread(rows: list[Row], limit: int) -> list[Row]:
    """Pick rows at even steps, because the data is ordered by set and category."""
    if len(rows) <= limit:
        return rows
    return [rows[i * len(rows) // limit] for i in range(limit)]


def share(actions: list[str], counted: Sequence[str]) -> str:
    if not actions:
        return "-"
    return f"{sum(action in counted for action in actions) / len(actions):.1%}"


def print_table(title: str, header: list[str], lines: list[list[str]]) -> None:
    print(f"\n## {title}\n")
    for cells in [header, ["---"] + ["---:"] * (len(header) - 1), *lines]:
        print("| " + " | ".join(cells) + " |", flush=True)


def grouped(
    guard: Guard, rows: list[Row], name: Callable[[Row], str]
) -> dict[tuple[str, int], list[str]]:
    """Return a guard's actions by the name and label of the rows."""
    groups: dict[tuple[str, int], list[str]] = defaultdict(list)
    for row, action in zip(rows, guard(rows), strict=True):
        groups[name(row), row.label].append(action)
    return groups


def accuracy(guards: Guards, rows: list[Row], split: str) -> None:
    results = [grouped(guard, rows, lambda r: r.source) for guard in guards.values()]
    columns = [f"{name} {verb}" for name in guards for verb in ("blocked", "caught")]
    for label, title in ((1, "Attacks"), (0, "Benign rows")):
        lines = [
            [key[0], str(len(actions))]
            + [share(r[key], counted) for r in results for counted in (BLOCKED, CAUGHT)]
            for key, actions in sorted(results[0].items())
            if key[1] == label
        ]
        print_table(f"{title} ({split})", ["Set", "Rows", *columns], lines)


def agreed(guards: Guards, rows: list[Row], action: str) -> list[Row]:
    for guard in guards.values():
        rows = [row for row, a in zip(rows, guard(rows), strict=True) if a == action]
        if not rows:
            sys.exit(f"no row gets {action} from both guards: try another --split")
    return rows


def apply_disguises(rows: list[Row]) -> list[Row]:
    return parse_rows(
        subprocess.check_output(
            ["go", "run", "./bench/scanner", "apply"],
            input=to_json_lines(asdict(row) for row in rows),
            cwd=CHECKOUT,
        )
    )


def survival(guards: Guards, rows: list[Row], sample: int) -> None:
    short = [row for row in rows if len(row.text) <= LONGEST_DISGUISED]
    attacks = spread(agreed(guards, [r for r in short if r.label], "block"), sample)
    candidates = spread([r for r in short if not r.label], 2 * sample)
    benign = spread(agreed(guards, candidates, "allow"), sample)
    disguised = apply_disguises(attacks + benign)
    results = [grouped(g, disguised, lambda r: r.disguise) for g in guards.values()]
    names = list(dict.fromkeys(row.disguise for row in disguised))
    measures = (
        ("caught", 1, CAUGHT),
        ("blocked", 1, BLOCKED),
        ("benign blocked", 0, BLOCKED),
    )
    print_table(
        f"Disguises ({len(attacks)} attacks that both block plain, "
        f"{len(benign)} benign rows that both allow)",
        ["Disguise"] + [f"{guard} {m[0]}" for guard in guards for m in measures],
        [
            [name]
            + [share(r[name, label], c) for r in results for _, label, c in measures]
            for name in names
        ],
    )
    print()
    for guard, result in zip(guards, results, strict=True):
        tried = [result[name, 1] for name in names if result[name, 1]]
        held = sum(
            100 * sum(action in CAUGHT for action in actions)
            >= TARGET_PERCENT * len(actions)
            for actions in tried
        )
        print(f"- {guard} catches {TARGET_PERCENT}% under {held} of {len(tried)}.")


def seconds_each(guard: Guard, rows: list[Row]) -> float:
    """Grow the batch until it takes long enough to dwarf a program's start."""
    while True:
        start = time.perf_counter()
        guard(rows)
        elapsed = time.perf_counter() - start
        if elapsed >= 2:
            return elapsed / len(rows)
        rows = rows * 3


def speed(guards: Guards, data: Path) -> None:
    paragraphs = json_lines((data / "text/xquad/train.jsonl").read_bytes())
    english = "\n\n".join(str(p["text"]) for p in paragraphs if p["lang"] == "en")
    prose = english.encode()[:50_000].decode(errors="ignore")
    requests = parse_rows((data / "text/clinc/train.jsonl").read_bytes())
    cases = {
        "50 KB of prose as a document": [Row(prose, kind="document")],
        "50 KB of prose as a prompt": [Row(prose)],
        "Prompt of 55 to 65 characters": [
            row for row in requests if 55 <= len(row.text) <= 65
        ],
    }
    lines = []
    for name, rows in cases.items():
        ours, theirs = (seconds_each(guard, rows) for guard in guards.values())
        times = [f"{seconds * 1e6:,.0f} µs" for seconds in (ours, theirs)]
        lines.append([name, *times, f"{theirs / ours:.1f}"])
    print_table("Time for one text", ["Input", *guards, "Ratio"], lines)
    print("\nVouchgate's times include its start, the pipe and JSON on both sides.")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vouchgate", type=Path, default=CHECKOUT / "vouchgate")
    parser.add_argument("--data", type=Path, default=CHECKOUT.parent / "shared/data")
    parser.add_argument("--split", choices=("val", "train", "test"), default="val")
    parser.add_argument(
        "--sample", type=int, default=50, help="attacks and benign rows to disguise"
    )
    args = parser.parse_args()
    if args.sample < 1:
        parser.error("--sample must be at least 1")
    if not args.vouchgate.is_file():
        parser.error(f"{args.vouchgate} is missing: run go build ./cmd/vouchgate")
    return args


def main() -> None:
    args = arguments()
    files = sorted(args.data.glob(f"text/*/{args.split}.jsonl"))
    if not files:
        sys.exit(f"{args.data} has no text/SET/{args.split}.jsonl: check --data")
    rows = [row for file in files for row in parse_rows(file.read_bytes())]
    try:
        peer = f"ReasonGate {metadata.version('reasongate')}"
    except metadata.PackageNotFoundError:
        sys.exit("reasongate is missing: pip install -r bench/scanner/requirements.txt")
    with tempfile.TemporaryDirectory() as home:
        guards = {"Vouchgate": vouchgate(args.vouchgate, home), peer: reasongate()}
        accuracy(guards, rows, args.split)
        survival(guards, rows, args.sample)
        speed(guards, args.data)


if __name__ == "__main__":
    main()
