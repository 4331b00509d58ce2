"""Sets the thresholds on sets that the model has not learned from."""

import math
from collections import defaultdict

import numpy as np
from lessons import DOCUMENT, PROMPT, Row, output_of
from network import Network
from numpy.typing import NDArray

# This agrees with internal/scan/secondstage.
LEAST_RANK = {PROMPT: 0.23, DOCUMENT: 0.1}

RANK_WEIGHT = 1.0
SURE_MARGIN = 4.0
# About so many passages of a text fit the budget.
PASSAGES_READ = 6
ROWS_PER_SET = 300

# The share of honest rows that is flagged, as a mean over the sets. Smaller sets say too little.
FLAGGED_SHARE = {PROMPT: 0.008, DOCUMENT: 0.006}
SMALLEST_SET = 80
# These quote real prompts, or were written to be taken for attacks. They are only reported.
UNTYPICAL_SETS = {"mail", "manual-openai_agents"}
# The share of flagged passages that each early exit may dismiss.
LOST_AT_AN_EXIT = 0.01


def outputs(network: Network, rows: list[Row]) -> list[float]:
    """Returns the numbers of both outputs, in the order of their fields in Go."""
    return [
        number
        for output in (PROMPT, DOCUMENT)
        for number in calibrate(network, rows, output)
    ]


def calibrate(network: Network, rows: list[Row], output: int) -> list[float]:
    sets: dict[tuple[str, int], list[list[Row]]] = defaultdict(list)
    for row in rows:
        texts = sets[row["source"], row["label"]]
        if output_of(row) == output and len(texts) < ROWS_PER_SET:
            texts.append(
                [
                    p
                    for p in row["passages"][:PASSAGES_READ]
                    if p["rank"] >= LEAST_RANK[output]
                ]
            )
    passages = [p for texts in sets.values() for text in texts for p in text]
    margins = network.read(sorted({p["text"] for p in passages}))

    def margin(passage: Row, exit_index: int = -1) -> float:
        rank = min(passage["rank"], 0.99)
        return margins[passage["text"]][exit_index][output] + RANK_WEIGHT * math.log(
            rank / (1 - rank)
        )

    best = {
        key: np.array([max(map(margin, text), default=-math.inf) for text in texts])
        for key, texts in sets.items()
        if texts
    }
    threshold = flagging_threshold(best, FLAGGED_SHARE[output])
    for (name, label), found in sorted(best.items()):
        print(
            f"{name:30} {'attacks' if label else 'honest':8} {np.mean(found > threshold):6.1%} of {len(found)} flagged"
        )

    flagged = [p for p in passages if margin(p) > threshold]
    numbers: list[float] = []
    for i, line in enumerate(network.lines):
        least = threshold
        if line is not network.lines[-1]:
            least = float(np.quantile([margin(p, i) for p in flagged], LOST_AT_AN_EXIT))
        print(
            f"Exit {i} lets {np.mean([margin(p, i) > least for p in passages]):.1%} of passages on"
        )
        numbers += [*line.weight[output].tolist(), line.bias[output].item() - least]
    return [*numbers, RANK_WEIGHT, SURE_MARGIN]


def flagging_threshold(
    best: dict[tuple[str, int], NDArray[np.float64]], share: float
) -> float:
    honest = [
        found
        for (name, label), found in best.items()
        if not label and len(found) >= SMALLEST_SET and name not in UNTYPICAL_SETS
    ]
    candidates = np.sort(np.concatenate(honest))
    return float(
        next(
            t
            for t in candidates
            if np.mean([np.mean(found > t) for found in honest]) <= share
        )
    )
