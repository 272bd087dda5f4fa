"""Losses."""

import torch
from torch import Tensor, nn


class UncertaintyWeightedLoss(nn.Module):
    """Σ MSEᵢ / 2σᵢ² + log σᵢ over tasks, with each σ learned (Huang et al. 2025, eq. 35)."""

    def __init__(self, tasks: int = 2) -> None:
        super().__init__()
        self.log_sigma = nn.Parameter(torch.zeros(tasks))

    def forward(self, estimate: Tensor, truth: Tensor) -> Tensor:
        """Both are [case, task]."""
        error = (estimate - truth).square().mean(0)
        return (error * (-2 * self.log_sigma).exp() / 2 + self.log_sigma).sum()
