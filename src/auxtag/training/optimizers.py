"""Weight updates that touch only the embeddings a batch has used."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from auxtag.exceptions import AuxtagError
from auxtag.kernels.adam import BETA1, BETA2, EPSILON, adam
from auxtag.runtime.arrays import Floats, Indices

MAX_GRADIENT_NORM = 5.0


def _gradients(parameters: Iterable[Tensor]) -> Iterator[tuple[Tensor, Tensor | None, Tensor]]:
    """Take each gradient off its parameter, and yield the parameter, any sparse rows and values."""
    for parameter in parameters:
        gradient = parameter.grad
        parameter.grad = None
        if gradient is not None and gradient.is_sparse:
            # The embedder looks each row up once, so there is nothing to coalesce.
            yield parameter, gradient._indices()[0], gradient._values()
        elif gradient is not None:
            yield parameter, None, gradient


class SGD:
    """Plain gradient descent, with the gradient's norm clipped."""

    def __init__(self, network: nn.Module) -> None:
        self.parameters: list[Tensor] = list(network.parameters())

    def state(self) -> dict[str, Tensor]:
        """Give the live tensors that later steps depend on."""
        return {}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Move the weights against their gradients at this learning rate, and clear those."""
        gradients = list(_gradients(self.parameters))
        squares = (values.ravel().dot(values.ravel()) for _, _, values in gradients)
        norm = float(sum(squares)) ** 0.5
        if not math.isfinite(norm):
            raise AuxtagError(
                "training diverged: the gradient is not finite; lower --learning-rate"
            )
        scale = MAX_GRADIENT_NORM / max(norm, MAX_GRADIENT_NORM)
        for parameter, rows, gradient in gradients:
            self._update(parameter, rows, gradient, rate, scale)

    def _update(
        self, parameter: Tensor, rows: Tensor | None, gradient: Tensor, rate: float, scale: float
    ) -> None:
        if rows is None:
            parameter.add_(gradient, alpha=-rate * scale)
        else:
            parameter.index_add_(0, rows, gradient * (-rate * scale))


class Adam(SGD):
    """Adam, in which the moments of an embedding move only when a batch uses it."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__(network)
        self.fused = self.parameters[0].is_cpu
        self.moments = {p: p.new_zeros(2, *p.shape) for p in self.parameters}
        self.steps = {p: np.zeros((), np.int64) for p in self.parameters}
        self.arrays = {p: self._arrays(p) for p in self.parameters if p.is_cpu}

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}.{place}": torch.as_tensor(values[parameter])
            for name, values in (("moments", self.moments), ("steps", self.steps))
            for place, parameter in enumerate(self.parameters)
        }

    def _matrices(self, parameter: Tensor) -> tuple[Tensor, Tensor]:
        """View a parameter as [rows, width], and its moments as [2, rows, width]."""
        weight = parameter.data.view(-1, parameter.shape[-1])
        return weight, self.moments[parameter].view(2, *weight.shape)

    def _arrays(self, parameter: Tensor) -> tuple[Floats, Floats, Indices]:
        """Give the views of `_matrices` as arrays for the kernel, and the numbers of all rows."""
        weight, moments = self._matrices(parameter)
        return weight.numpy(), moments.numpy(), np.arange(len(weight))

    def _update(
        self, parameter: Tensor, rows: Tensor | None, gradient: Tensor, rate: float, scale: float
    ) -> None:
        self.steps[parameter] += 1
        step = int(self.steps[parameter])
        size = rate * float((1 - BETA2**step) ** 0.5 / (1 - BETA1**step))
        if self.fused:
            array, its_moments, every_row = self.arrays[parameter]
            values = np.ascontiguousarray(gradient.numpy()).reshape(-1, parameter.shape[-1])
            chosen = every_row if rows is None else rows.numpy()
            adam(array, its_moments, chosen, values, scale, size)
            return
        weight, moments = self._matrices(parameter)
        gradient = gradient.reshape(-1, weight.shape[1])
        if rows is None:
            rows = torch.arange(len(weight), device=weight.device)
        mean = moments[0, rows].lerp_(scale * gradient, float(1 - BETA1))
        square = moments[1, rows].lerp_((scale * gradient) ** 2, float(1 - BETA2))
        moments[0, rows] = mean
        moments[1, rows] = square
        weight[rows] -= size * mean / (square.sqrt() + float(EPSILON))


class Average:
    """A moving average of the weights over about `horizon` calls of `update`."""

    def __init__(self, network: nn.Module, *, horizon: float) -> None:
        self.parameters = [p.data for p in network.parameters()]
        self.averages = [p.clone() for p in self.parameters]
        self.horizon = horizon
        self.updates = torch.tensor(0)

    def state(self) -> dict[str, Tensor]:
        """Give the live tensors that later updates depend on."""
        return {f"average.{i}": a for i, a in enumerate(self.averages)} | {"updates": self.updates}

    def update(self) -> None:
        """Move the averages towards the present weights."""
        # The horizon starts short, so that the first, random weights are soon forgotten.
        share = 1 / max(1, min(self.horizon, 1 + int(self.updates) / 4))
        self.updates += 1
        for average, parameter in zip(self.averages, self.parameters, strict=True):
            average.lerp_(parameter, share)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Put the averages in the network's place for a while."""
        with restoring(self.parameters):
            for parameter, average in zip(self.parameters, self.averages, strict=True):
                parameter.copy_(average)
            yield


@contextmanager
def restoring(tensors: Sequence[Tensor]) -> Iterator[None]:
    """Undo any change to these afterwards."""
    originals = [tensor.clone() for tensor in tensors]
    yield
    for tensor, original in zip(tensors, originals, strict=True):
        tensor.copy_(original)
