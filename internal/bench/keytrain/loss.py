"""The error of a key. It follows triage.h and color.h, in a form that has slopes."""

from typing import NamedTuple

import torch
from lessons import CODES_PER_UNIT, Examples, Pictures
from networks import CONTEXT_CLUES, Block
from torch import Tensor
from torch.nn import functional

CLEAR_MEAN, SOLID_MEAN = 0.125, 0.9375
AROUND = torch.tensor([1.0, 2, 1, 2, 4, 2, 1, 2, 1]).view(9, 1) / 16
# Holes in the subject and haze on the screen show more than other errors, and so do gross errors.
HOLE_WEIGHT, HAZE_WEIGHT, GROSS_WEIGHT = 5.0, 2.5, 0.5
# These are beside 1 for alpha. A fringe of the screen's colour counts for more than one of any other.
LUMA_WEIGHT, CHROMA_WEIGHT, FRINGE_WEIGHT = 1.2, 0.5, 0.5
# Time has a price too: that of a doubtful block, in codes of error. It rises from 360 lines to 1080, where
# time matters more and a block is less of the picture.
LEAST_PRICE, MOST_PRICE = 0.5, 8.0


class Errors(NamedTuple):
    """The loss, and for reports the mean error of alpha in codes and the share of the blocks that are in doubt."""

    loss: Tensor
    alpha: Tensor
    doubtful: Tensor


def mean(values: Tensor) -> Tensor:
    return values.mean(1, keepdim=True)


def triage(e: Examples, luma_factor: Tensor, chroma_factor: Tensor, solidity: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the mean verdict, and the log odds that a block is clear and that it is solid."""
    solid = solidity - e.tints
    unlike = torch.maximum(e.luma_signs * luma_factor, e.chroma_signs * chroma_factor).clamp(max=0.5)
    verdict = (torch.maximum(unlike, solid).clamp(max=1) * AROUND).sum(1, keepdim=True)
    past_solid = (solid.amin(1, keepdim=True) - 1).relu()
    return verdict, 7 * (CLEAR_MEAN / (verdict + 1e-4)).log(), 30 * (verdict - SOLID_MEAN + past_solid)


def sideways(left: Tensor, cone: Tensor) -> Tensor:
    return left.relu() * cone[:, :1] + (-left).relu() * cone[:, 1:]


def subject_color(e: Examples, p: Pictures, alphas: Tensor, unmixings: Tensor, verdict: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """This is remove_screen. It returns luma, and chroma along the screen's hue and to its left."""
    alpha, (luma_trust, luma_share, chroma_trust, chroma_share) = mean(alphas), unmixings.clamp(-3, 3).split(1, 1)
    sheer, usual = 1 - alpha, alpha * 1.25 / (alpha * alpha + 0.25)
    slack = alpha * sheer

    def unmix(seen: Tensor, share: Tensor, trust: Tensor, planes: slice) -> Tensor:
        subject = e.subject[:, planes]
        return seen * trust + subject * (1 - trust) + (subject - e.screen[:, planes]) * trust * (1 - share)

    luma = unmix(e.seen[:, :4], (alphas * (luma_share * sheer + 1)).clamp(max=1), usual + luma_trust * slack, slice(0, 1))
    along, left = unmix(e.seen[:, 4:], alpha + chroma_share * slack, usual + chroma_trust * slack, slice(1, 3)).split(1, 1)
    beside = sideways(left, e.cone)
    least = beside.clamp(max=0) + e.cone_start - 0.1 * p.max_spill
    along = along - torch.maximum((along - least).clamp(max=0), -16 * slack * p.max_spill)

    in_cone = torch.minimum(along - sideways(left, p.cone), (4 * e.rim + 1) * p.max_spill).relu()
    most = (0.9 * e.rim + 0.5 * (2 * (SOLID_MEAN - verdict)).clamp(0, 1) + 8 * sheer) * p.max_spill
    spill = torch.maximum(in_cone, torch.minimum(along - beside - e.cone_start * sheer, most))
    dimming = (1.1 * spill * e.rim * p.spill_luma / mean(luma).clamp(min=1 / CODES_PER_UNIT)).clamp(max=0.4)
    return luma * (1 - dimming), along - spill, left


def composite_error(e: Examples, alphas: Tensor, luma: Tensor, along: Tensor, left: Tensor) -> Tensor:
    """It is in codes, over a background of any brightness."""
    under = torch.rand_like(along) * (219 / CODES_PER_UNIT)
    luma_miss = alphas * (luma.clamp(-1, 15) - under) - e.alpha * (e.truth[:, :4] - under)
    along_miss, left_miss = (mean(alphas) * torch.cat([along, left], 1) - mean(e.alpha) * e.truth[:, 4:]).split(1, 1)
    chroma = CHROMA_WEIGHT * (along_miss.abs() + left_miss.abs()) + FRINGE_WEIGHT * along_miss.relu()
    return CODES_PER_UNIT * (LUMA_WEIGHT * mean(luma_miss.abs()) + chroma)


def alpha_error(miss: Tensor) -> Tensor:
    return 255 * mean(miss.abs() + GROSS_WEIGHT * miss.square())


def clamped(estimates: Tensor, truth: Tensor) -> Tensor:
    """An estimate past 0 or 1 keeps its slope, unless the truth is there too."""
    bounded = estimates.clamp(0, 1)
    return torch.where(bounded == truth, bounded, estimates + (bounded - estimates).detach())


def errors(block: Block, cells: Tensor, e: Examples, p: Pictures) -> Errors:
    context, luma_factor, chroma_factor, solidity = cells.split((CONTEXT_CLUES, 1, 1, 1), 1)
    level, detail, unmixings = block(torch.cat([e.clues, context], 1), p.conditions[..., 0]).split((1, 3, 4), 1)
    alphas = clamped(level + (detail[:, :, None] * e.details.unflatten(1, (3, 4))).sum(1), e.alpha)
    verdict, clear_odds, solid_odds = triage(e, luma_factor, chroma_factor, solidity)
    is_clear, is_solid = (clear_odds > 0).float(), (solid_odds > 0).float()
    doubtful = 1 - is_clear - is_solid

    flaw = 1 + e.settled * (HAZE_WEIGHT + (HOLE_WEIGHT - HAZE_WEIGHT) * mean(e.alpha) - 1)
    keyed = flaw * alpha_error(alphas - e.alpha)
    composite = composite_error(e, alphas, *subject_color(e, p, alphas, unmixings, verdict.detach()))
    # The block network also learns a little from the blocks that it is spared, since the triage may come to send them.
    loss = (keyed + composite) * (doubtful + 0.05)
    doubted = keyed.detach() + LEAST_PRICE + (MOST_PRICE - LEAST_PRICE) * ((p.cell_size - 12) / 28).clamp(0, 1)
    for odds, shortcut in ((clear_odds, 0.0), (solid_odds, 1.0)):
        regret = 1.3 * flaw * alpha_error(shortcut - e.alpha) - doubted
        loss = loss + regret * odds.sigmoid() + 0.01 * regret.abs() * functional.softplus(odds * regret.sign())

    # A plate with a wide veil should not outweigh many with fine hair.
    weight = e.weight * p.share
    miss = mean((alphas * doubtful + is_solid - e.alpha).abs())
    return Errors((loss * weight / p.share.sqrt()).mean(), 255 * (miss * weight).mean().detach(), (doubtful * weight).mean())
