"""Which channels to remove, and the weights that best make up for them.

A layer y = Wa + b loses some of its inputs. Least squares predicts those from the rest, so W takes over what it can.
Order the channels by when they go, and write the inverse of a's covariance as RᵀR with R upper triangular.
Then removing the first k changes W by −A[:, :k]·R[:k], where A = W·R⁻¹.

The order comes from a Kronecker-factored estimate of the harm to the logits. How far to go in each layer comes from
the first-order change of the logits on other images, which also sees errors that add up over an image's positions.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.backbones.family import Width
from snf_deploy.model.folded import Weighted
from snf_deploy.model.folds import bias_of
from snf_deploy.model.reductions import FewerChannels, reduce

_ROUNDS = 12, 32  # Of removals in a layer, and within each of those.
_DAMPING = 0.02
# Integer kernels work on whole vectors of channels.
_CHANNEL_STEP = 16
# Fetching a layer's weights takes about as long as applying them to so many more positions.
_FETCH_POSITIONS = 8
# A head also has its two products and its softmax, which stay in float.
_HEAD_SURCHARGE = 1.3

# A layer's name, its inputs and the gradient at its outputs, both of shape (images, positions, channels).
Observer = Callable[[str, Tensor, Tensor], None]


@dataclass
class _Moments:
    """Sums over positions. Each input counts as much as its position matters to the logits."""

    weight: Tensor
    first: Tensor
    second: Tensor
    gradients: Tensor


@dataclass
class _Layer:
    columns: int  # Of the weight matrix, for each group.
    order: Tensor  # Of its columns.
    mean: Tensor
    left: Tensor  # A
    right: Tensor  # R
    removals: Tensor  # The numbers of groups that may go.
    harm: Tensor  # For each of those numbers.

    def removed(self, worth: float) -> int:
        """How many groups should go, if the work of one is worth so much harm."""
        return int(self.removals[(self.harm - worth * self.removals).argmin()])

    def kept(self, removed: int) -> tuple[int, ...]:
        return tuple(sorted((self.order[:: self.columns][removed:] // self.columns).tolist()))

    def make_up(self, removed: int, consumer: Weighted) -> None:
        """Gives new weights to a layer that is about to lose those inputs."""
        k = removed * self.columns
        change = self.left[:, :k] @ self.right[:k]
        weight = consumer.weight - change[:, self.order.argsort()].view_as(consumer.weight)
        consumer.weight, consumer.bias = nn.Parameter(weight), nn.Parameter(bias_of(consumer) + change @ self.mean)


class Pruning:
    """Studies a model once, and can then prune it, or one with fewer tokens or blocks, by any amount."""

    def __init__(self, model: Adapted, fitting: Iterable[Tensor], rating: Iterable[Tensor], scale: float) -> None:
        """Both hold batches of the model's input. `scale` times its logits gives soft probabilities."""
        widths = model.family.widths(model.backbone)
        self._moments: dict[str, _Moments] = {}
        _observe(model, widths, fitting, scale, self._accumulate)
        self._layers = {name: _factor(width, self._moments.pop(name)) for name, width in widths.items()}
        _observe(model, widths, rating, scale, self._rate)

    def _accumulate(self, name: str, inputs: Tensor, gradients: Tensor) -> None:
        weights = gradients.norm(dim=2).flatten()
        rows, outputs = inputs.flatten(0, 1), torch.cat([gradients.flatten(0, 1), gradients.sum(1)])
        if name not in self._moments:
            shapes = (), rows.shape[1:], 2 * rows.shape[1:], 2 * outputs.shape[1:]
            self._moments[name] = _Moments(*map(rows.new_zeros, shapes))
        moments = self._moments[name]
        moments.weight += weights.sum()
        moments.first += weights @ rows
        moments.second.addmm_(rows.T, rows * weights[:, None])
        moments.gradients.addmm_(outputs.T, outputs)

    def _rate(self, name: str, inputs: Tensor, gradients: Tensor) -> None:
        layer = self._layers[name]
        effects = ((inputs[..., layer.order] - layer.mean) @ layer.right.T * (gradients @ layer.left)).sum(1)
        totals = nn.functional.pad(effects.cumsum(1), (1, 0))[:, layer.removals * layer.columns]
        # Removing more is never taken to do less harm: that would be chance.
        layer.harm += totals.square().sum(0).cummax(0).values

    def prune(self, model: Adapted, share: float) -> tuple[FewerChannels, Adapted]:
        """Keep `share` of the work in the layers that can be pruned, or as little as they allow."""
        widths = model.family.widths(model.backbone)
        layers, work = {name: self._layers[name] for name in widths}, _work_per_group(model, widths)
        whole = sum(work[name] * len(layer.order) / layer.columns for name, layer in layers.items())
        low, high = -80.0, 80.0  # The log₂ of the harm that one multiplication is worth.
        for _ in range(24):
            middle = (low + high) / 2
            saved = sum(work[name] * layer.removed(work[name] * 2**middle) for name, layer in layers.items())
            low, high = (middle, high) if saved < (1 - share) * whole else (low, middle)
        gone = {name: count for name, layer in layers.items() if (count := layer.removed(work[name] * 2**high))}
        reduction = FewerChannels({name: layers[name].kept(count) for name, count in gone.items()})
        model = model.clone()
        for name, width in model.family.widths(model.backbone).items():
            if name in gone:
                layers[name].make_up(gone[name], width.consumer)
        return reduction, reduce(model, [reduction])


def _work_per_group(model: Adapted, widths: dict[str, Width]) -> dict[str, float]:
    with _recording(widths) as seen:
        model(model.mean.new_zeros(1, model.preprocessing.height, model.preprocessing.width, 3))
    work = {}
    for name, width in widths.items():
        outputs, inputs = width.consumer.weight.shape[:2]
        weights = sum(m.weight.numel() for m in (*width.producers, width.consumer) if isinstance(m, Weighted))
        positions = seen[width.consumer][1].numel() / outputs + _FETCH_POSITIONS
        work[name] = weights * positions * width.group / inputs * (_HEAD_SURCHARGE if width.group > 1 else 1)
    return work


@contextmanager
def _recording(widths: dict[str, Width]) -> Iterator[dict[nn.Module, tuple[Tensor, Tensor]]]:
    """Each consumer's latest input and output."""
    seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        seen[layer] = inputs[0].detach(), output.requires_grad_()
        return output.clone()  # The next layer may work in place.

    with ExitStack() as hooks:
        for width in widths.values():
            hooks.enter_context(width.consumer.register_forward_hook(record))
        yield seen


def _observe(
    model: Adapted, widths: dict[str, Width], batches: Iterable[Tensor], scale: float, observer: Observer
) -> None:
    """The gradient is that of a random mix of the logits, whose covariance is their Fisher information."""
    generator = torch.Generator().manual_seed(0)
    with _recording(widths) as seen:
        for pixels in batches:
            logits = scale * model(pixels)
            chances = logits.detach().softmax(1)
            mix = chances.sqrt() * (2 * torch.randint(2, logits.shape, generator=generator) - 1).to(logits)
            mix -= chances * mix.sum(1, keepdim=True)
            gradients = torch.autograd.grad(logits, [seen[width.consumer][1] for width in widths.values()], mix)
            for (name, width), gradient in zip(widths.items(), gradients, strict=True):
                observer(name, *_as_rows(width.consumer, seen.pop(width.consumer)[0], gradient, len(pixels)))


def _as_rows(layer: Weighted, inputs: Tensor, gradient: Tensor, images: int) -> Sequence[Tensor]:
    if isinstance(layer, nn.Conv2d):
        patches = nn.functional.unfold(inputs, layer.kernel_size, layer.dilation, layer.padding, layer.stride)  # type: ignore[arg-type]
        return patches.mT, gradient.flatten(2).mT
    return [x.reshape(images, -1, x.shape[-1]) for x in (inputs, gradient)]


def _factor(width: Width, moments: _Moments) -> _Layer:
    weight, total = width.consumer.weight.flatten(1), moments.weight.clamp_min(1e-30)
    columns = width.group * weight.shape[1] // width.consumer.weight.shape[1]
    mean = moments.first / total
    covariance = moments.second / total - mean.outer(mean)
    # Damping keeps the weights near their old values where the images say little. The rest covers rounding.
    variance = covariance.diagonal()
    variance += _DAMPING * variance.abs() + 1e-4 * (variance.mean().abs() + mean.square()) + 1e-12
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
    order = _elimination_order(weight, moments.gradients, inverse, columns)
    # Flipped, the covariance's Cholesky factor is R⁻¹.
    root = torch.linalg.cholesky(covariance[order.flip(0)][:, order.flip(0)]).flip(0, 1)
    right = torch.linalg.solve_triangular(root, torch.eye(len(root)).to(root), upper=True)
    groups = len(order) // columns
    step = 1 if width.group > 1 else min(_CHANNEL_STEP, max(groups // 4, 1))
    kept = [groups, *reversed(range(0 if width.skippable else step, groups, step))]
    removals = groups - torch.tensor(kept, device=order.device)
    return _Layer(columns, order, mean[order], weight[:, order] @ root, right, removals, mean.new_zeros(len(kept)))


def _elimination_order(weight: Tensor, gradients: Tensor, inverse: Tensor, columns: int) -> Tensor:
    # Scaled so that plain squared error is the harm. A little of every direction counts.
    gradients = gradients / gradients.diagonal().mean().clamp_min(1e-30)
    weight = torch.linalg.cholesky(gradients + _DAMPING * torch.eye(len(gradients)).to(gradients)).T @ weight
    return _eliminate(weight, inverse, columns, weight.shape[1], _ROUNDS)


def _eliminate(weight: Tensor, inverse: Tensor, columns: int, count: int, rounds: Sequence[int]) -> Tensor:
    """The first `count` columns to go. Each round removes the groups that the others best make up for.

    Two groups may each look spare only because of the other, so finer rounds choose among a shortlist.
    """
    left, order = torch.arange(weight.shape[1], device=weight.device), []
    per_round = -(-count // columns // rounds[0]) * columns
    for done in range(0, count, per_round):
        index = torch.arange(len(left), device=left.device).view(-1, columns)
        by_group, size = weight.T[index], min(per_round, count - done)
        harm = (by_group * torch.linalg.solve(inverse[index[:, :, None], index[:, None]], by_group)).sum((1, 2))
        ranked = index[harm.argsort()].flatten()
        gone, short = ranked[:size], ranked[: 2 * size]
        if len(rounds) > 1 and size > columns:
            gone = short[_eliminate(weight[:, short], inverse[short[:, None], short], columns, size, rounds[1:])]
        stay, rows = ranked[~torch.isin(ranked, gone)], inverse[gone]
        prediction = torch.linalg.solve(rows[:, gone], rows[:, stay])
        weight = weight[:, stay] - weight[:, gone] @ prediction
        inverse = inverse[stay[:, None], stay] - rows[:, stay].T @ prediction
        order.append(left[gone])
        left = left[stay]
    return torch.cat(order)
