"""MoELocNet (Huang et al. 2025, section 3.3 and Table 1)."""

import torch
from torch import Tensor, nn

from seafix.networks.blocks import stage

GATES = ("statistics", "published", "fixed")


class Gate(nn.Module):
    """Weights for the experts, of which the `top` largest are kept.

    `published` reads the mean of each of three copies of the image, which standardizing has made
    zero. `statistics` reads roughness along each axis and skewness. `fixed` weighs the first
    `top` experts equally, whatever the image.
    """

    def __init__(self, kind: str, experts: int, top: int) -> None:
        super().__init__()
        if kind not in GATES:
            raise ValueError(f"gate is {kind!r}, but must be one of {', '.join(GATES)}")
        self.kind, self.experts, self.top = kind, experts, min(top, experts)
        self.scores = None
        if kind != "fixed" and experts > 1:
            self.scores = nn.Sequential(
                nn.Linear(3, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Linear(128, experts)
            )

    def extra_repr(self) -> str:
        return f"{self.kind}, top={self.top}"

    def inputs(self, images: Tensor) -> Tensor:
        """[case, 3]: all that the gate knows of each image."""
        if self.kind == "published":
            return images.mean((1, 2))[:, None].expand(-1, 3)
        maps = images.diff(dim=1).abs(), images.diff(dim=2).abs(), images**3
        return torch.stack([m.sum((1, 2)) / images[0].numel() for m in maps], dim=1)

    def forward(self, images: Tensor) -> Tensor:
        if self.scores is None:
            used = torch.arange(self.experts, device=images.device) < self.top
            return (used / self.top).expand(len(images), -1)
        with torch.autocast(images.device.type, enabled=False):
            scores = self.scores(self.inputs(images))
        best = scores.topk(self.top, dim=1)
        return torch.zeros_like(scores).scatter(1, best.indices, best.values.softmax(1))


class Stem(nn.Module):
    """The experts, side by side in one convolution, and their weighted sum."""

    def __init__(self, width: int, experts: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(3, experts * width, 7, bias=False)
        self.norm = nn.BatchNorm2d(experts * width)

    def forward(self, images: Tensor, weights: Tensor) -> Tensor:
        # Three copies of an image through three kernels are one copy through their sum.
        kernel = self.convolution.weight.sum(1, keepdim=True)
        images = images[..., None].permute(0, 3, 1, 2)  # channels last, the faster layout
        features = self.norm(nn.functional.conv2d(images, kernel, stride=2, padding=3))
        features = nn.functional.max_pool2d(features, 3, 2, 1).relu_()
        by_expert = features.permute(0, 2, 3, 1).unflatten(3, (weights.shape[1], -1))
        return (by_expert * weights[:, None, None, :, None]).sum(3).permute(0, 3, 1, 2)


class Branch(nn.Module):
    """One task's residual stage and linear head."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.stage, self.head = stage(inputs, 2 * inputs), nn.Linear(2 * inputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        pooled = self.stage(features).float().mean((2, 3))
        with torch.autocast(pooled.device.type, enabled=False):  # 16 bits would round the answer
            return self.head(pooled)


class MoELocNet(nn.Module):
    """Standardized images [case, frequency, element] in, [case, task] out.

    The paper's `width` is 64. With one expert the stem is ResNet's own.
    """

    def __init__(
        self,
        width: int = 64,
        *,
        gate: str = "statistics",
        experts: int = 3,
        top: int = 2,
        tasks: int = 2,
    ) -> None:
        super().__init__()
        self.gate = Gate(gate, experts, top)
        self.stem = Stem(width, experts)
        self.shared = nn.Sequential(
            stage(width, width), stage(width, 2 * width), stage(2 * width, 4 * width)
        )
        self.branches = nn.ModuleList(Branch(4 * width) for _ in range(tasks))

    def forward(self, images: Tensor) -> Tensor:
        shared = self.shared(self.stem(images, self.gate(images)))
        return torch.cat([branch(shared) for branch in self.branches], dim=1)
