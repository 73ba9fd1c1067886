"""An encoder whose matrix products run in 8 bits."""

import copy

import torch
from torch import Tensor, nn

_LARGEST = 127


class _Linear(nn.Module):
    """A linear layer in 8 bits.

    Each token and each output has a scale of its own, so no state depends on its batch.
    """

    def __init__(self, exact: nn.Linear) -> None:
        super().__init__()
        self.weight = exact.weight  # Some encoders ask for its type.
        self.bias = exact.bias
        rounded, scales = _rounded(exact.weight.detach())
        self._rounded = rounded.T
        self._scales = scales.T

    def forward(self, inputs: Tensor) -> Tensor:
        rounded, scales = _rounded(inputs.flatten(end_dim=-2))
        outputs = (torch._int_mm(rounded, self._rounded) * scales).mul_(self._scales)
        if self.bias is not None:
            outputs += self.bias
        return outputs.view(*inputs.shape[:-1], -1)


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Give whole numbers [rows, width], and the scale [rows, 1] of each row."""
    scales = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _LARGEST
    return (rows / scales).round_().to(torch.int8), scales


def in_8_bits(model: nn.Module) -> nn.Module:
    """Make a copy with 8-bit linear layers for the CPU, which shares the model's own weights."""
    rough = copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})
    for parent in list(rough.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, _Linear(child))
    return rough
