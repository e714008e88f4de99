"""AdamW as in the paper, or Muon, which learns to read dates in a fraction of the steps."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from temps_rag.train.settings import Settings

_HIDDEN = ("narrow", "mixing", "trunk")
_MOMENTUM = 0.95
# Five rounds of this odd polynomial take every singular value to about 1 (Jordan et al., 2024).
_POLYNOMIAL, _ROUNDS = (3.4445, -4.775, 2.0315), 5


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised. torch's own works in bfloat16, which is very slow on many CPUs."""

    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            # Scaled to the size of an AdamW step, so that one learning rate serves both.
            update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM)) * 0.2 * max(matrix.shape) ** 0.5
            matrix.sub_(update + group["weight_decay"] * matrix, alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


def make_optimizers(network: nn.Module, settings: Settings) -> list[torch.optim.Optimizer]:
    """Muon takes only the hidden matrices; heads, norms and biases stay with AdamW."""
    matrices: list[Tensor] = []
    rest: list[Tensor] = []
    for name, parameter in network.named_parameters():
        hidden = settings.optimizer == "muon" and parameter.dim() == 2 and name.startswith(_HIDDEN)
        (matrices if hidden else rest).append(parameter)
    adam = torch.optim.AdamW(rest, weight_decay=settings.weight_decay, fused=True)
    return [adam, Muon(matrices, settings.weight_decay)] if matrices else [adam]
