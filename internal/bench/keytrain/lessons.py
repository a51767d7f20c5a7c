"""Reads the lessons that keytrain writes, and deals them out in batches."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

FEATURE_UNIT = 1024
CODES_PER_UNIT = 16
SURROUNDINGS, PATCH_FEATURES, CONDITIONS = 42, 6, 9
BLOCK_CLUES = 21
# This is a share of the picture.
MOST_LIKE_CLOTH = 0.004


class Examples(NamedTuple):
    """The fields of Go's example. Each is indexed by lesson, by its own parts, and by example."""

    place: Tensor
    weight: Tensor
    settled: Tensor
    clues: Tensor
    details: Tensor
    luma_signs: Tensor
    chroma_signs: Tensor
    tints: Tensor
    alpha: Tensor
    seen: Tensor
    truth: Tensor
    screen: Tensor
    subject: Tensor
    rim: Tensor
    cone: Tensor
    cone_start: Tensor


PARTS = (2, 1, 1, BLOCK_CLUES, 12, 9, 9, 9, 4, 6, 6, 3, 3, 1, 2, 1)


class Pictures(NamedTuple):
    """What holds for a whole lesson. Each is indexed by lesson, by its own parts, and by 0."""

    conditions: Tensor
    cone: Tensor
    max_spill: Tensor
    spill_luma: Tensor
    cell_size: Tensor
    share: Tensor


@dataclass
class Lesson:
    name: str
    surroundings: Tensor
    examples: Tensor
    picture: Tensor


class Batch(NamedTuple):
    surroundings: Tensor
    examples: Examples
    pictures: Pictures


def read(path: Path) -> Lesson:
    summary = json.loads(path.read_text())
    values = torch.from_numpy(np.fromfile(path.with_suffix(".bin"), "<i2"))
    grid, spill = (summary["Rows"], summary["Columns"], SURROUNDINGS), summary["Spill"]
    picture = [*summary["Conditions"], spill["Cone"]["Left"], spill["Cone"]["Right"], spill["Max"] / CODES_PER_UNIT]
    picture += [spill["Luma"], summary["CellSize"], summary["Share"]]
    size = int(np.prod(grid))
    return Lesson(summary["Name"], values[:size].view(grid), values[size:].view(sum(PARTS), -1), torch.tensor(picture))


def turned(surroundings: Tensor, place: Tensor, turns: np.ndarray) -> tuple[Tensor, Tensor]:
    """Mirrors and transposes the cells, so that a network cannot learn which way people stand."""
    patches, axes = np.arange(4 * PATCH_FEATURES).reshape(2, 2, -1), [0, 1]
    for axis in np.flatnonzero(turns[:2]).tolist():
        surroundings, patches = surroundings.flip(2 - axis), np.flip(patches, 1 - axis)
        place = place * torch.tensor([-1 if a == axis else 1 for a in axes]).view(2, 1)
    if turns[2]:
        surroundings, patches, place = surroundings.transpose(1, 2), patches.swapaxes(0, 1), place.flip(1)
    order = torch.tensor([*patches.flatten(), *range(patches.size, SURROUNDINGS)])
    return surroundings.index_select(3, order), place


def batch_of(lessons: list[Lesson], window: slice, turns: np.ndarray) -> Batch:
    examples = Examples(*(torch.stack([each.examples[:, window] for each in lessons]) / FEATURE_UNIT).split(PARTS, 1))
    pictures = Pictures(*torch.stack([each.picture for each in lessons])[..., None].split((CONDITIONS, 2, 1, 1, 1, 1), 1))
    surroundings, place = turned(torch.stack([each.surroundings for each in lessons]) / FEATURE_UNIT, examples.place / 16, turns)
    return Batch(surroundings.permute(0, 3, 1, 2), examples._replace(place=place), pictures)


def has_veil_like_cloth(lesson: Lesson) -> bool:
    """It is smooth, and shows less than a sixth of the screen's tint. Many such teach a network to see through pale shirts."""
    _, e, p = batch_of([lesson], slice(None), np.zeros(3, bool))
    chroma_range, luma_range = e.clues[:, 2] - e.clues[:, 3], e.clues[:, 12] - e.clues[:, 11]
    like_cloth = (e.alpha.mean(1) < 0.9) & (e.tints.mean(1) < 0.5) & (chroma_range < 0.15) & (luma_range < 0.3)
    return bool((like_cloth * e.weight[:, 0]).mean() * p.share > MOST_LIKE_CLOTH)


def batches(lessons: list[Lesson], size: int, examples: int, random: np.random.Generator) -> Iterator[Batch]:
    """The lessons of a batch have the same grid of cells."""
    alike: dict[torch.Size, list[Lesson]] = defaultdict(list)
    for lesson in lessons:
        alike[lesson.surroundings.shape].append(lesson)
    while True:
        group = alike[lessons[random.integers(len(lessons))].surroundings.shape]
        start = int(random.integers(group[0].examples.shape[1] - examples + 1))
        chosen = [group[i] for i in random.integers(len(group), size=size)]
        yield batch_of(chosen, slice(start, start + examples), random.random(3) < (0.5, 0.3, 0.3))
