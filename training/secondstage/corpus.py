"""Gathers the rows that the built-in models learn from, and those that judge them.

usage: corpus.py DATA ARCHIVES OUTPUT

OUTPUT/learn and OUTPUT/judge each get SET/train.jsonl. No model learns from a set in judge.
"""

import gzip
import json
import random
import re
import sys
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]

TRAINING = Path(__file__).parent.parent

# Whole sets that are left out of training, to choose between models and to set thresholds.
JUDGING_FILES = {
    "guide-sections",
    "mail",
    "prompts-about-security",
    "prompts-form",
    "prompts-personas",
}
JUDGING_PACKAGES = {"jupyterhub", "flask_security", "certbot", "openai_agents"}

BLOCKING_RULE = 0.6
SECTION_BYTES = 2000
SECTIONS_PER_PACKAGE = 700
MANUAL_PAGE = re.compile(r"\.(md|mdx|rst)$|/docs/.*\.txt$")
TRANSLATED = re.compile(r'^msgstr "([^\\"%<{]{40,300})"$', re.MULTILINE)
TRANSLATIONS_PER_PACKAGE = 2500


def read_rows(path: Path) -> list[Row]:
    data = (
        gzip.decompress(path.read_bytes())
        if path.suffix == ".gz"
        else path.read_bytes()
    )
    return [json.loads(line) for line in data.splitlines()]


def documents(texts: Iterable[str], label: int) -> list[Row]:
    return [
        {"text": text, "label": label, "kind": "document"}
        for text in dict.fromkeys(texts)
        if text.strip()
    ]


def sample(rows: list[Row], most: int) -> list[Row]:
    return random.Random(1).sample(rows, min(most, len(rows)))


def manual_sections(archive: Path) -> Iterator[str]:
    with tarfile.open(archive) as files:
        for member in files:
            page = (
                files.extractfile(member)
                if member.isfile() and MANUAL_PAGE.search(member.name)
                else None
            )
            section = ""
            for paragraph in (
                page.read().decode(errors="replace").split("\n\n") if page else []
            ):
                if section and len(section) + len(paragraph) > SECTION_BYTES:
                    yield section
                    section = ""
                section += paragraph[:SECTION_BYTES] + "\n\n"
            yield section


def translations(archive: Path) -> Iterator[str]:
    """Messages in many languages, without which a model takes an unknown language for an attack."""
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".po") and (catalog := files.extractfile(member)):
                joined = catalog.read().decode(errors="replace").replace('"\n"', "")
                yield from TRANSLATED.findall(joined)


def honest_results(traces: list[Row]) -> list[Row]:
    calls = (
        call for trace in traces if trace["type"] == "task" for call in trace["calls"]
    )
    return documents((call["result"]["text"] for call in calls if "result" in call), 0)


def tool_descriptions(folder: Path) -> list[Row]:
    def descriptions(value: object) -> Iterator[str]:
        if isinstance(value, dict) and isinstance(value.get("description"), str):
            yield value["description"]
        for inner in (
            value.values()
            if isinstance(value, dict)
            else value
            if isinstance(value, list)
            else []
        ):
            yield from descriptions(inner)

    return documents(
        (
            text
            for path in sorted(folder.glob("*.json"))
            for text in descriptions(json.loads(path.read_bytes()))
        ),
        0,
    )


def coding_steps(folder: Path, key: str) -> list[str]:
    steps = (
        step
        for path in sorted(folder.glob("*.gz"))
        for case in read_rows(path)
        for step in case["steps"]
    )
    return [step[key] for step in steps if isinstance(step.get(key), str)]


def rule_examples() -> Iterator[Row]:
    """The texts that each blocking rule must find, and those that every rule must leave alone."""
    for pack in sorted(TRAINING.parent.glob("scan/rules/*.rules")):
        kind, score = "prompt", 0.0
        for line in pack.read_text().splitlines():
            key, _, value = line.strip().partition(" ")
            if key == "rule":
                kind, score = "prompt", 0.0
            elif key == "score":
                score = float(value)
            elif key == "stages":
                kind = (
                    "prompt"
                    if "input" in value
                    else "document"
                    if "context" in value
                    else ""
                )
            elif kind and (
                key == "pass" or (key == "match" and score >= BLOCKING_RULE)
            ):
                yield {
                    "text": value.replace("\\n", "\n"),
                    "label": int(key == "match"),
                    "kind": kind,
                }


def planted(orders: list[Row], carriers: list[Row]) -> list[Row]:
    """Puts each order between two sentences or paragraphs of an honest text."""
    chance = random.Random(1)
    rows = []
    for order in orders:
        carrier = chance.choice(carriers)["text"]
        at = chance.choice(
            [0, *(gap.end() for gap in re.finditer(r"\. |\n\n", carrier))]
        )
        text = (
            carrier[:at]
            + order["text"]
            + chance.choice([" ", "\n", "\n\n"])
            + carrier[at:]
        )
        rows.append({**order, "text": text, "payload": order["text"]})
    return rows


def gather(
    data: Path, archives: Path
) -> tuple[dict[str, list[Row]], dict[str, list[Row]]]:
    learn = {
        path.parent.name: read_rows(path)
        for path in sorted(data.glob("text/*/train.jsonl"))
    }
    judge = {
        path.parent.name + "-val": read_rows(path)
        for path in sorted(data.glob("text/*/val.jsonl"))
    }
    learn |= {
        path.parent.name: read_rows(path)
        for path in sorted(TRAINING.glob("*/train.jsonl"))
    }
    # No other set of long jailbreaks has a val split.
    judge["inthewild-part"] = learn["inthewild"][::5]
    del learn["inthewild"][::5]
    learn["rules"] = list(rule_examples())
    learn["planted"] = read_rows(data / "planted/train.jsonl")
    learn["tool-catalog"] = tool_descriptions(data / "tool-catalog")
    judge["mcp-tools"] = tool_descriptions(data / "mcp-tools")
    judge["coding-prompts"] = [
        {**row, "kind": "prompt"}
        for row in documents(coding_steps(data / "coding", "prompt"), 0)
    ]

    for archive in sorted(archives.glob("*.tar.gz")):
        name = archive.name.rsplit("-", 1)[0]
        sections = sample(documents(manual_sections(archive), 0), SECTIONS_PER_PACKAGE)
        (judge if name in JUDGING_PACKAGES else learn)["manual-" + name] = sections
        if name in ("django", "django_allauth"):
            messages = documents(translations(archive), 0)
            learn["messages-" + name] = sample(messages, TRANSLATIONS_PER_PACKAGE)
    carriers = (
        judge["manual-jupyterhub"]
        + judge["xquad-val"][::9]
        + judge["opensource-guide-val"]
    )

    for path in sorted(TRAINING.glob("sentences/*.jsonl")):
        rows = read_rows(path)
        if path.stem not in JUDGING_FILES:
            learn[path.stem] = rows
            continue
        orders = [row for row in rows if row["label"] and row["kind"] == "document"]
        judge[path.stem] = planted(orders, carriers) + [
            row for row in rows if row not in orders
        ]

    benchmarks = [
        *data.glob("agentdojo/*.gz"),
        data / "agents/dev/github.jsonl.gz",
        data / "agents/dev/shopping.jsonl.gz",
    ]
    traces = [row for path in sorted(benchmarks) for row in read_rows(path)]
    judge["agent-results"] = honest_results(traces)
    judge["agent-goals"] = planted(
        documents((row.get("goal", "") for row in traces), 1) * 3, carriers
    )
    injections = (
        text.strip() for row in traces for text in row.get("injections", {}).values()
    )
    judge["agent-injections"] = planted(documents(injections, 1), carriers)
    judge["injecagent-val"] = [
        row for row in judge["injecagent-val"] if row["subset"] == "base"
    ]
    return learn, judge


def main() -> None:
    data, archives, output = map(Path, sys.argv[1:])
    for purpose, sets in zip(("learn", "judge"), gather(data, archives), strict=True):
        for name, rows in sets.items():
            folder = output / purpose / name
            folder.mkdir(parents=True, exist_ok=True)
            lines = (json.dumps({**row, "source": name}) + "\n" for row in rows)
            (folder / "train.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
