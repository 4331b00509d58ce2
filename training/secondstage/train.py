"""Fine-tunes the second stage on a processor.

usage: train.py FOLDER

FOLDER holds learn.jsonl and judge.jsonl from the passages command, and gets the model.
"""

import random
import sys
from pathlib import Path

import calibrate
import torch
from lessons import (
    Example,
    Row,
    choose,
    honest_passages,
    in_other_settings,
    read_ranked,
)
from network import Network, batches

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

EPOCHS = 4
ENCODER_RATE, LINE_RATE = 1.5e-4, 1e-3
WARM_UP = 0.05
# Labels are never quite sure, which keeps a wrong one from being learned by heart.
DOUBT = 0.01
EXIT_WEIGHTS = (0.2, 0.2, 0.2, 1.0)
USUAL_BATCH = 50

# After each epoch so many honest passages are read, and those that look like attacks join the examples.
MINED_PER_EPOCH = 16000
HARD_MARGIN = -1.5


def learn_epoch(
    network: Network,
    optimizer: torch.optim.Optimizer,
    examples: list[Example],
    epoch: int,
) -> None:
    tokens = network.tokenize([example.text for example in examples])
    groups = batches(tokens, random.Random(epoch))
    for done, batch in enumerate(groups):
        progress = (epoch + (done + 0.5) / len(groups)) / EPOCHS
        for group, rate in zip(
            optimizer.param_groups, (ENCODER_RATE, LINE_RATE), strict=True
        ):
            group["lr"] = rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        margins = network.margins([tokens[i] for i in batch])
        targets = torch.tensor([abs(examples[i].label - DOUBT) for i in batch])[
            :, None, None
        ].expand_as(margins)
        weights = torch.tensor([examples[i].weights() for i in batch])[
            :, None, :
        ] * torch.tensor([[weight] for weight in EXIT_WEIGHTS])
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            margins, targets, weight=weights, reduction="sum"
        )
        (loss / USUAL_BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.encoder.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()


def mine(network: Network, honest: list[Example]) -> list[Example]:
    margins = network.read([example.text for example in honest])
    return [
        example
        for example in honest
        if margins[example.text][-1][example.output] > HARD_MARGIN
    ]


def train(rows: list[Row]) -> Network:
    chance = random.Random(1)
    torch.manual_seed(1)
    network = Network(ENCODER, REVISION)
    layers = [
        weights for weights in network.encoder.parameters() if weights.requires_grad
    ]
    optimizer = torch.optim.AdamW(
        [{"params": layers}, {"params": network.lines.parameters()}], fused=True
    )
    honest = honest_passages(rows)
    chance.shuffle(honest)
    hard: list[Example] = []
    for epoch in range(EPOCHS):
        if epoch:
            hard += mine(network, honest[epoch - 1 :: EPOCHS - 1][:MINED_PER_EPOCH])
        examples = in_other_settings(choose(rows, chance) + hard, chance)
        print(
            f"Epoch {epoch + 1} of {EPOCHS}: {len(examples)} examples, {len(hard)} of them mined",
            flush=True,
        )
        learn_epoch(network, optimizer, examples, epoch)
    return network


def main() -> None:
    folder = Path(sys.argv[1])
    network = train(read_ranked(folder / "learn.jsonl"))
    network.save(
        folder, calibrate.outputs(network, read_ranked(folder / "judge.jsonl"))
    )


if __name__ == "__main__":
    main()
