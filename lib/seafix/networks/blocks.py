"""Residual blocks (He et al. 2016), at any width."""

from torch import Tensor, nn


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class BasicBlock(nn.Module):
    """Two 3 × 3 convolutions beside a shortcut. A block that widens also halves the image."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.stride = stride = 1 if inputs == outputs else 2
        self.body = nn.Sequential(
            _convolution(inputs, outputs, 3, stride),
            nn.ReLU(inplace=True),
            _convolution(outputs, outputs, 3),
        )
        self.shortcut = nn.Identity() if stride == 1 else _convolution(inputs, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        # The same as a strided 1 × 1 convolution, whose gradient crashes oneDNN at small widths.
        thinned = features[:, :, :: self.stride, :: self.stride]
        return (self.body(features) + self.shortcut(thinned)).relu_()


def stage(inputs: int, outputs: int) -> nn.Sequential:
    """One of ResNet-18's four stages."""
    return nn.Sequential(BasicBlock(inputs, outputs), BasicBlock(outputs, outputs))
