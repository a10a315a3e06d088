"""The operations that a searched network's blocks are made of."""

from __future__ import annotations

from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.head import Head
from pipeline.models.layout import Block, Placed


class _Excitation(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1),
            *(nn.Conv2d(channels, squeezed, 1), nn.ReLU()),
            *(nn.Conv2d(squeezed, channels, 1), nn.Sigmoid()),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(x)


class _Conv(nn.Conv2d):
    """oneDNN's bf16 weight gradient holds stray memory if a map is lower than its padding."""

    def forward(self, input: Tensor) -> Tensor:
        reach = self.kernel_size[0] // 2
        if not self.training or input.shape[2] >= reach:
            return super().forward(input)
        padded = functional.pad(input, (reach,) * 4)
        return functional.conv2d(padded, self.weight, self.bias, groups=self.groups)


def normalised(inputs: int, outputs: int, kernel: int, groups: int = 1) -> list[nn.Module]:
    conv = _Conv(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return [conv, nn.BatchNorm2d(outputs)]


class Layer(nn.Module):
    """One Conv2d, SepConv or MBConv. A head's last layer gives bare fp32 logits."""

    def __init__(self, block: Block, inputs: int, outputs: int, logits: bool) -> None:
        super().__init__()
        hidden, steps = inputs * block.expansion, []
        if block.op == "mbconv":
            steps += [*normalised(inputs, hidden, 1), nn.ReLU(inplace=True)]
        if block.op != "conv":
            steps += [*normalised(hidden, hidden, block.kernel, hidden), nn.ReLU(inplace=True)]
        if block.se:
            steps.append(_Excitation(hidden, block.squeezed(hidden)))
        kernel = block.kernel if block.op == "conv" else 1
        if logits:
            steps.append(Head(hidden, outputs, kernel, padding=kernel // 2))
        else:
            steps += normalised(hidden, outputs, kernel)
        self.steps = nn.Sequential(*steps)
        self.residual = inputs == outputs and not logits
        linear = logits or block.op == "mbconv"
        self.activation = nn.Identity() if linear else nn.ReLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.steps(x) + x if self.residual else self.steps(x))


def build_block(placed: Placed) -> nn.Sequential:
    block = placed.block
    layers = [
        Layer(block, inputs, outputs, logits=placed.role == "head" and number == block.layers)
        for number, (inputs, outputs) in enumerate(block.widths(placed.inputs), start=1)
    ]
    return nn.Sequential(*layers)
