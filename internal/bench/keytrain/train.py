"""Trains greenscreen's networks together on keytrain's lessons, and writes their weights."""

import argparse
import json
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from lessons import Lesson, batches, has_veil_like_cloth, read
from loss import errors
from networks import Keyer

LESSONS_IN_BATCH, EXAMPLES_OF_LESSON = 12, 896
WARM_UP, REPORTS = 100, 20
# For the rest of the steps the norms are fixed, as they are in use.
NORMED_SHARE = 0.5
# These vary little, so they have few plates, which count twice.
NARROW_FAMILIES = ("studio", "gamma", "sharpened", "motley", "shadowed", "pop-up")


def optimizers_of(keyer: Keyer) -> list[torch.optim.Optimizer]:
    """What the conditions add decays fastest, since they have only as many examples as there are plates."""
    norms = [*keyer.context.norms.parameters(), *keyer.block.norms.parameters()]
    return [
        torch.optim.Muon(keyer.context.weights, lr=0.008, weight_decay=0.03, ns_steps=3),
        torch.optim.AdamW(
            [{"params": norms}, {"params": keyer.block.usual, "weight_decay": 0.03}, {"params": keyer.block.added, "weight_decay": 0.2}],
            lr=0.004, betas=(0.9, 0.99), weight_decay=0.005, fused=True,
        ),
    ]  # fmt: skip


def train(lessons: list[Lesson], steps: int) -> Keyer:
    torch.manual_seed(1)
    lessons = [lesson for i, lesson in enumerate(lessons) if i % 3 == 0 or not has_veil_like_cloth(lesson)]
    lessons += [lesson for lesson in lessons if lesson.name.startswith(NARROW_FAMILIES)]
    stream = batches(lessons, LESSONS_IN_BATCH, EXAMPLES_OF_LESSON, np.random.default_rng(1))
    keyer = Keyer(list(islice(stream, 30)))
    optimizers, measure = optimizers_of(keyer), torch.compile(errors)
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / WARM_UP, 1 - step / steps)) for each in optimizers]
    period, totals = max(steps // REPORTS, 1), torch.zeros(3)
    for step, batch in enumerate(islice(stream, steps), 1):
        keyer.train(step < NORMED_SHARE * steps)
        found = measure(keyer.block, keyer.cells(batch), batch.examples, batch.pictures)
        keyer.zero_grad()
        found.loss.backward()
        torch.nn.utils.clip_grad_norm_(keyer.parameters(), 20, foreach=True)
        for each in (*optimizers, *schedules):
            each.step()
        totals += torch.stack(found).detach() / period
        if step % period == 0:
            print(f"Step {step}: loss {totals[0]:.3f}, alpha error {totals[1]:.3f} codes, {totals[2]:.1%} in doubt", flush=True)
            totals.zero_()
    return keyer.eval()


def write(keyer: Keyer, path: Path) -> None:
    text = json.dumps({"Context": list(keyer.context.stored()), "Block": keyer.block.stored()}, separators=(",", ":"))
    path.write_text(text.replace("],", "],\n") + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", type=Path, help="the folder that keytrain wrote")
    parser.add_argument("weights", type=Path, help="the file to write")
    parser.add_argument("--steps", type=int, default=64_000, help="how many batches to learn from")
    arguments = parser.parse_args()
    write(train([read(path) for path in sorted(arguments.lessons.glob("*.json"))], arguments.steps), arguments.weights)


if __name__ == "__main__":
    main()
