"""greenscreen's two networks in floats, and their weights as internal/screen reads them."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import torch
from lessons import BLOCK_CLUES, CONDITIONS, SURROUNDINGS, Batch
from torch import Tensor, nn
from torch.nn import functional

CONTEXT_CLUES, CONTEXT_OFFSET = 7, 16
BLOCK_UNITS = (BLOCK_CLUES + CONTEXT_CLUES, 16, 12, 8)
# Fixed point holds no greater weight or value.
MOST_VALUE = 31.99

Matrix = list[list[float]]


class Wiring(NamedTuple):
    """The fields of Go's screen.Layer, and the number of features that it gives."""

    Input: int
    features: int
    Reach: int = 1
    Step: int = 1
    Coarser: int = 0


U_NET = (
    Wiring(0, 32, Reach=0),
    Wiring(1, 16, Reach=0),
    Wiring(1, 32, Step=2),
    Wiring(3, 32, Step=2),
    Wiring(4, 32, Step=2),
    Wiring(5, 32),
    Wiring(4, 32, Reach=0, Coarser=6),
    Wiring(7, 32),
    Wiring(3, 32, Reach=0, Coarser=8),
    Wiring(9, 16),
    Wiring(2, 16, Coarser=10),
    Wiring(11, 16),
    Wiring(12, 16, Reach=0),
)


class StoredLayer(TypedDict):
    Input: int
    Reach: int
    Step: int
    Coarser: int
    Weights: Matrix
    Biases: list[float]


class Scale(nn.Module):
    """Gives inputs a mean of 0 and a deviation of 1, which makes them easier to learn from."""

    def __init__(self, values: Tensor) -> None:
        super().__init__()
        self.means, self.deviations = nn.Buffer(values.mean(0)), nn.Buffer(values.std(0) + 0.05)

    def fold(self, weights: Tensor, biases: Tensor) -> tuple[Tensor, Tensor]:
        """Returns a layer that takes the inputs as they come."""
        weights = weights / self.deviations
        return weights, biases - weights @ self.means


class Norm(nn.BatchNorm1d):
    """Batch normalisation, without which whole layers die. It is folded into the layer before it."""

    def __init__(self, features: int, gain: float = 1.0) -> None:
        super().__init__(features, eps=1e-3)
        nn.init.constant_(self.weight, gain)

    def forward(self, sums: Tensor) -> Tensor:
        return functional.batch_norm(sums, self.running_mean, self.running_var, self.weight, self.bias, self.training, 0.01, self.eps)

    def fold(self, weights: Tensor, biases: Tensor) -> tuple[Tensor, Tensor]:
        gains = self.weight / (self.running_var + self.eps).sqrt()
        return weights * gains[:, None], (biases - self.running_mean) * gains + self.bias


def rounded(values: Tensor) -> Tensor:
    if values.abs().max() > MOST_VALUE:
        raise ValueError(f"{values.abs().max()} does not fit fixed point")
    return values.double().round(decimals=4)


class Context(nn.Module):
    def __init__(self, surroundings: Tensor) -> None:
        super().__init__()
        self.scale = Scale(surroundings)
        inputs = [(2 * w.Reach + 1) ** 2 * (U_NET[w.Input - 1].features if w.Input else SURROUNDINGS) for w in U_NET]
        self.weights = nn.ParameterList(torch.randn(w.features, n) / n**0.5 for w, n in zip(U_NET, inputs, strict=True))
        self.norms = nn.ModuleList([*(Norm(w.features, 0.7) for w in U_NET[:-1]), Norm(U_NET[-1].features, 0.3)])

    def layers(self) -> list[tuple[Wiring, Tensor, Tensor, Norm]]:
        found = [(w, weights, torch.zeros(w.features), norm) for w, weights, norm in zip(U_NET, self.weights, self.norms, strict=True)]
        found[0] = (U_NET[0], *self.scale.fold(*found[0][1:3]), self.norms[0])
        return found

    def forward(self, surroundings: Tensor) -> Tensor:
        grids = [surroundings]
        for wiring, weights, biases, norm in self.layers():
            side = 2 * wiring.Reach + 1
            taps = weights.view(wiring.features, side, side, -1).permute(0, 3, 1, 2)
            sums = norm(functional.conv2d(grids[wiring.Input], taps, None if wiring.Input else biases, wiring.Step, wiring.Reach))
            if wiring.Coarser:
                sums = sums + functional.interpolate(grids[wiring.Coarser], scale_factor=2)[..., : sums.shape[2], : sums.shape[3]]
            grids.append(sums.relu())
        return sums

    def stored(self) -> Iterator[StoredLayer]:
        for number, (w, weights, biases, norm) in enumerate(self.layers(), 1):
            weights, biases = norm.fold(weights, biases)
            biases = biases + CONTEXT_OFFSET * (number == len(U_NET))
            yield StoredLayer(
                Input=w.Input, Reach=w.Reach, Step=w.Step, Coarser=w.Coarser,
                Weights=rounded(weights).tolist(), Biases=rounded(biases).tolist(),
            )  # fmt: skip


class Block(nn.Module):
    """Each layer is the sum of a usual one and of what each condition adds. Its last column is the biases."""

    def __init__(self, clues: Tensor, conditions: Tensor) -> None:
        super().__init__()
        self.scale = Scale(torch.cat([clues, torch.randn(len(clues), CONTEXT_CLUES)], 1))
        self.usual_conditions = nn.Buffer(conditions.mean(0))
        shapes = [(units, inputs + 1) for inputs, units in zip(BLOCK_UNITS, BLOCK_UNITS[1:], strict=False)]
        self.usual = nn.ParameterList(torch.randn(shape) * gain / shape[1] ** 0.5 for shape, gain in zip(shapes, (1, 1.3, 0.2), strict=True))
        self.added = nn.ParameterList(torch.zeros(CONDITIONS, *shape) for shape in shapes)
        self.norms = nn.ModuleList(Norm(units) for units in BLOCK_UNITS[1:-1])

    def under(self, conditions: Tensor) -> list[tuple[Tensor, Tensor]]:
        shares = conditions - self.usual_conditions
        sums = [usual + torch.tensordot(shares, added, 1) for usual, added in zip(self.usual, self.added, strict=True)]
        layers = [(layer[..., :-1], layer[..., -1]) for layer in sums]
        return [self.scale.fold(*layers[0]), *layers[1:]]

    def forward(self, values: Tensor, conditions: Tensor) -> Tensor:
        *hidden, last = self.under(conditions)
        for (weights, biases), norm in zip(hidden, self.norms, strict=True):
            values = norm(torch.baddbmm(biases[..., None], weights, values)).relu()
        return torch.baddbmm(last[1][..., None], last[0], values)

    def stored(self) -> list[dict[str, Matrix]]:
        corners = self.under(torch.cat([torch.zeros(1, CONDITIONS), torch.eye(CONDITIONS)]))
        corners[:-1] = [norm.fold(*layer) for layer, norm in zip(corners[:-1], self.norms, strict=True)]
        layers = [torch.cat([weights, biases[..., None]], 2).mT for weights, biases in corners]
        layers = [rounded(torch.cat([layer[:1], layer[1:] - layer[:1]])) for layer in layers]
        return [dict(zip(("First", "Second", "Last"), (each.tolist() for each in network), strict=True)) for network in zip(*layers, strict=True)]


class Keyer(nn.Module):
    def __init__(self, sample: list[Batch]) -> None:
        """The sample sets the scales of the inputs."""
        super().__init__()
        self.context = Context(torch.cat([batch.surroundings.permute(0, 2, 3, 1).flatten(0, 2) for batch in sample]))
        clues = torch.cat([batch.examples.clues.mT.flatten(0, 1) for batch in sample])
        self.block = Block(clues, torch.cat([batch.pictures.conditions[..., 0] for batch in sample]))

    def cells(self, batch: Batch) -> Tensor:
        """Returns each example's context, factors of sensitivity and solidity, as screen's context.judge does."""
        context, factors, solid = self.context(batch.surroundings)[:, : CONTEXT_CLUES + 3].split((CONTEXT_CLUES, 2, 1), 1)
        whole, lean = 1 + factors.abs(), 0.65 * factors
        solid = solid.clamp(min=-4)
        solidity = (1 + (solid - solid.clamp(max=0).square()) / 2).clamp(max=2.25)
        cells = torch.cat([context, (whole + lean) / (whole - lean), solidity], 1)
        return functional.grid_sample(cells, batch.examples.place.mT[:, None], padding_mode="border", align_corners=False)[:, :, 0]
