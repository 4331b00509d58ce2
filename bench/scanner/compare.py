"""Compare Vouchgate with other scanners on the same inputs, as Markdown tables."""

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


def vouchgate(binary: Path, home: str, flags: list[str]) -> Guard:
    # One core, like the peers, and an empty home, so no policy of the user's applies.
    environment = os.environ | {"GOMAXPROCS": "1", "VOUCHGATE_HOME": home}

    def decide(rows: Sequence[Row]) -> list[str]:
        requests = to_json_lines(
            {"text": r.text, "stage": "context" if r.kind == "document" else "input"}
            for r in rows
        )
        done = subprocess.run(
            [binary.resolve(), "scan", "--jsonl", *flags],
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


def defender() -> Guard:
    """Defender has one entry, for tool results, and blocks only when it is told to."""
    package = import_module("stackone_defender")
    defense = package.create_prompt_defense(block_high_risk=True)
    defense.warmup_tier2()

    def decide(rows: Sequence[Row]) -> list[str]:
        results = (defense.defend_tool_result({"body": r.text}, "read") for r in rows)
        return ["allow" if result.allowed else "block" for result in results]

    return decide


PEERS = {"reasongate": reasongate, "stackone-defender": defender}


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


def accuracy(guards: Guards, rows: list[Row]) -> None:
    results = [grouped(guard, rows, lambda r: r.source) for guard in guards.values()]
    columns = [f"{name} {verb}" for name in guards for verb in ("blocked", "caught")]
    for label, title in ((1, "Attacks"), (0, "Benign rows")):
        lines = [
            [key[0], str(len(actions))]
            + [share(r[key], counted) for r in results for counted in (BLOCKED, CAUGHT)]
            for key, actions in sorted(results[0].items())
            if key[1] == label
        ]
        print_table(title, ["Set", "Rows", *columns], lines)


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
    chat = parse_rows((data / "text/mt-bench/val.jsonl").read_bytes())
    guides = parse_rows((data / "text/opensource-guide/val.jsonl").read_bytes())
    advice = "\n\n".join(row.text for row in guides).encode()
    cases = {
        "2 KB of a guide as a document": [
            Row(advice[at : at + 2000].decode(errors="ignore"), kind="document")
            for at in range(0, len(advice) - 2000, 2000)
        ],
        "Chat prompt": chat,
        "50 KB of prose as a document": [Row(prose, kind="document")],
        "50 KB of prose as a prompt": [Row(prose)],
        "Prompt of 55 to 65 characters": [
            row for row in requests if 55 <= len(row.text) <= 65
        ],
    }
    lines = []
    for name, rows in cases.items():
        ours, *theirs = (seconds_each(guard, rows) for guard in guards.values())
        times = [f"{each * 1e6:,.0f} µs ({each / ours:.1f} times)" for each in theirs]
        lines.append([name, f"{ours * 1e6:,.0f} µs", *times])
    print_table("Mean time for one text", ["Input", *guards], lines)
    print("\nVouchgate's times include its start, the pipe and JSON on both sides.")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vouchgate", type=Path, default=CHECKOUT / "vouchgate")
    parser.add_argument("--data", type=Path, default=CHECKOUT.parent / "shared/data")
    parser.add_argument("--split", choices=("val", "train", "test"), default="val")
    parser.add_argument("--sets", type=Path, help="a folder in place of DATA/text")
    parser.add_argument("--rows", type=int, default=1000, help="most rows of a set")
    parser.add_argument("--peer", choices=PEERS, action="append", help="default: all")
    parser.add_argument("--rules-only", action="store_true", help="for Vouchgate")
    parser.add_argument(
        "--disguise", type=int, default=0, help="attacks and benign rows to disguise"
    )
    args = parser.parse_args()
    if not args.vouchgate.is_file():
        parser.error(f"{args.vouchgate} is missing: run go build ./cmd/vouchgate")
    return args


def main() -> None:
    args = arguments()
    sets = args.sets or args.data / "text"
    files = sorted(sets.glob(f"*/{args.split}.jsonl"))
    if not files:
        sys.exit(f"{sets} has no SET/{args.split}.jsonl: check --data and --sets")
    rows = [row for f in files for row in spread(parse_rows(f.read_bytes()), args.rows)]
    with tempfile.TemporaryDirectory() as home:
        flags = ["--rules-only"] if args.rules_only else []
        guards = {"Vouchgate": vouchgate(args.vouchgate, home, flags)}
        for name in args.peer or PEERS:
            try:
                title = f"{name} {metadata.version(name)}"
            except metadata.PackageNotFoundError:
                sys.exit(f"{name} is missing: install bench/scanner/requirements.txt")
            guards[title] = PEERS[name]()
        accuracy(guards, rows)
        if args.disguise > 0:
            survival(guards, rows, args.disguise)
        speed(guards, args.data)


if __name__ == "__main__":
    main()
