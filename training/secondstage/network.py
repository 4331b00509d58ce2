"""The transformer, with a linear model at each exit."""

import random
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

# These agree with internal/scan/secondstage.
MAX_TOKENS = 72
EXITS = (0, 1, 3, 6)
MIDDLE_LEVEL = 7.5

BATCH_TOKENS = 1500


class Network:
    def __init__(self, name: str, revision: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        # On a processor, dropout and the fused attention each cost more than they give.
        self.encoder = AutoModel.from_pretrained(
            name,
            revision=revision,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=0,
            attention_probs_dropout_prob=0,
        )
        width = self.encoder.config.hidden_size
        self.lines = torch.nn.ModuleList(torch.nn.Linear(width, 2) for _ in EXITS)
        # Words are rounded first and then left alone, so that the layers learn to live with
        # the rounding, and words that training never shows keep their place among the others.
        words = self.encoder.embeddings.word_embeddings.weight.requires_grad_(False)
        step = words.abs().amax(dim=1, keepdim=True) / MIDDLE_LEVEL
        words.copy_(((words / step + MIDDLE_LEVEL).round() - MIDDLE_LEVEL) * step)

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        return list(
            self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        )

    def margins(self, batch: list[list[int]]) -> torch.Tensor:
        """Returns margins by text, by exit, and by output."""
        longest, padding = max(map(len, batch)), self.tokenizer.pad_token_id
        tokens = torch.tensor(
            [text + [padding] * (longest - len(text)) for text in batch]
        )
        present = tokens != padding
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(
                input_ids=tokens,
                attention_mask=present.long(),
                output_hidden_states=True,
            ).hidden_states
        shares = (present / present.sum(dim=1, keepdim=True))[..., None]
        means = ((states[layers].float() * shares).sum(dim=1) for layers in EXITS)
        return torch.stack(
            [line(mean) for line, mean in zip(self.lines, means, strict=True)], dim=1
        )

    def read(self, texts: list[str]) -> dict[str, list[list[float]]]:
        """Returns the margins of each text."""
        tokens = self.tokenize(texts)
        found: dict[str, list[list[float]]] = {}
        with torch.no_grad():
            for batch in batches(tokens, random.Random(1)):
                found |= zip(
                    (texts[i] for i in batch),
                    self.margins([tokens[i] for i in batch]).tolist(),
                    strict=True,
                )
        return found

    def save(self, folder: Path, outputs: list[float]) -> None:
        """Writes what the pack command reads, without the pieces that no text can spell."""
        by_token = sorted(
            self.tokenizer.get_vocab().items(), key=lambda entry: entry[1]
        )
        kept = {
            piece: token for piece, token in by_token if not piece.startswith("[unused")
        }
        tensors, embeddings = dict(self.encoder.state_dict()), self.encoder.embeddings
        tensors["embeddings.word_embeddings.weight"] = (
            embeddings.word_embeddings.weight[list(kept.values())]
        )
        tensors["positions"] = (
            embeddings.position_embeddings.weight[:MAX_TOKENS]
            + embeddings.token_type_embeddings.weight[0]
        )
        tensors["outputs"] = torch.tensor(outputs)
        save_file(
            {name: tensor.detach().contiguous() for name, tensor in tensors.items()},
            folder / "model.safetensors",
        )
        (folder / "pieces.txt").write_text("\n".join(kept))


def batches(tokens: list[list[int]], chance: random.Random) -> list[list[int]]:
    """Groups the indexes of texts of like length, so that little padding is computed."""
    groups: list[list[int]] = [[]]
    for i in sorted(
        range(len(tokens)), key=lambda i: (len(tokens[i]), chance.random())
    ):
        if (len(groups[-1]) + 1) * len(tokens[i]) > BATCH_TOKENS:
            groups.append([])
        groups[-1].append(i)
    chance.shuffle(groups)
    return groups
