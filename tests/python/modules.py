"""Modules as models use them. Every `check_` function must pass in PyTorch and in Mullion."""

# ruff: noqa
# fmt: off
import collections
import copy
import functools
import importlib
import inspect
import os
import sys

import einops
import numpy as np
import torch
from torch import nn


class Scale(nn.Module):
    def __init__(self, width, log=None):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.register_parameter("bias", None)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("index", torch.arange(width), persistent=False)
        self.plain = torch.zeros(2)
        self.log = log

    def forward(self, x):
        if self.log is not None:
            self.log.append(self.training)
        return (x - self.mean) * self.weight


class Net(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.first = self.again = Scale(width)
        self.stages = nn.ModuleList(nn.Sequential(Scale(width), nn.Identity()) for _ in range(2))
        self.heads = nn.ModuleDict({"flat": nn.Flatten(), "same": nn.Identity()})
        self.tokens = nn.ParameterList([nn.Parameter(torch.zeros(1))])
        for i in range(2):
            self.add_module(f"extra{i}", nn.Identity())
        self.seen = []
        self.apply(self.visit)

    def visit(self, module):
        self.seen.append(module.__class__.__name__)
        if isinstance(module, Scale):
            nn.init.trunc_normal_(module.weight, std=0.02)
            module.weight.requires_grad = False
            if module.bias is not None:
                nn.init.zeros_(module.bias)

    def forward(self, x, head="flat"):
        for stage in self.stages[::-1]:
            x = stage(x)
        return self.heads[head](getattr(self, "extra%d" % 1)(self.first(x)))


def check_layers_parameters_and_buffers():
    net = Net()
    assert [name for name, _ in net.named_children()] == ["first", "stages", "heads", "tokens", "extra0", "extra1"]
    assert [name for name, _ in net.named_parameters()] == ["first.weight", "stages.0.0.weight", "stages.1.0.weight", "tokens.0"]
    assert [name for name, _ in net.first.named_buffers()] == ["mean", "index"] and len(list(net.modules())) == 15
    assert net.seen[:4] == ["Scale", "Scale", "Identity", "Sequential"] and net.seen[-1] == "Net"
    assert sum(p.numel() for p in net.parameters()) == 13 and net.get_submodule("stages.1.0") is net.stages[-1][0]
    assert not hasattr(net.extra0, "weight") and isinstance(net.first.weight, nn.Parameter) and "flat" in net.heads
    assert net(torch.zeros(2, 3, 4)).shape == (2, 12) and net(torch.zeros(2, 3, 4), head="same").ndim == 3


def check_modes_and_dtypes():
    log = []
    net = nn.Sequential(Scale(4, log))
    x = torch.zeros(4)
    net(x), net.eval()(x), net.train()(x)
    assert log == [True, False, True]
    twin = copy.deepcopy(net).to("cpu").half()
    assert (twin[0].weight.dtype, twin[0].mean.dtype, twin[0].index.dtype) == (torch.half, torch.half, torch.int64)
    assert twin[0].plain.dtype == next(net.parameters()).dtype == torch.float32 and twin[0].log is not log


def check_sequential():
    class Block(nn.Sequential):
        def __init__(self):
            super().__init__()
            self.add_module("pad", nn.ZeroPad1d(1))
            self.width = 3
            self.flat = nn.Flatten(0)

    named = nn.Sequential(collections.OrderedDict(a=Block(), b=nn.Identity()))
    named.append(nn.Unflatten(0, (2, -1)))
    named.a.pad.padding = (0, 4)
    x = torch.zeros(2, 2)
    assert len(named) == 3 and named[:2](x).shape == (12,) and named(x).shape == (2, 6) and list(named._modules) == ["a", "b", "2"]


def check_hooks():
    layer = nn.Identity()
    layer.register_forward_pre_hook(lambda module, args: args[0][1:])
    handle = layer.register_forward_hook(lambda module, args, result: result[None])
    assert layer(torch.zeros(4)).shape == (1, 3)
    handle.remove()
    assert layer(torch.zeros(4)).shape == (3,)


class Halve(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x[::2]


@torch.no_grad()
def quiet(x, side=2, *rest, flag):
    return x


def check_the_rest_of_pytorch():
    assert Halve.apply(torch.zeros(4)).shape == (2,) and torch.Tensor([1, 2, 3]).shape == (3,) and torch.LongTensor(2, 3).ndim == 2
    assert torch.__version__ >= "1.9" and not torch.__version__ < "2.2.1" and not torch.onnx.is_in_onnx_export()
    assert torch.finfo(torch.half).max == 65504 and torch.finfo().eps == 2**-23 and np.iinfo(np.uint8).max == 255
    assert sys.version_info >= (3, 8) and os.environ.get("NO_SUCH_VARIABLE", "1") == "1" and round(2.675, 2) == 2.67
    assert importlib.import_module("torch.nn").Identity is nn.Identity and globals()["Net"] is Net
    found = inspect.signature(quiet).parameters
    assert list(found) == ["x", "side", "rest", "flag"] and found["side"].default == 2 and found["x"].default is inspect.Parameter.empty
    assert list(inspect.signature(Scale).parameters) == ["width", "log"]


def check_einops_and_long_names():
    packed, shapes = einops.pack([torch.zeros(2, 5), torch.zeros(2, 3, 4, 5)], "n * c")
    assert packed.shape == (2, 13, 5) and [x.shape for x in einops.unpack(packed, shapes, "n * c")] == [(2, 5), (2, 3, 4, 5)]
    assert einops.parse_shape(packed, "n _ c") == {"n": 2, "c": 5} and torch.nn.modules.container.Sequential is nn.Sequential


def check_the_values_of_constants():
    rates = [rate.item() for rate in torch.linspace(0, 0.5, 3)]
    assert rates == [0, 0.25, 0.5] and torch.arange(6).view(2, 3).t().tolist() == [[0, 3], [1, 4], [2, 5]]
    assert int(torch.tensor([2.5])) == 2 and torch.tensor([3, 4]).tolist() == [3, 4] and np.zeros((2, 0)).tolist() == [[], []]
    changed = torch.tensor([1, 2])
    changed[1:] += 5
    assert changed.tolist() == [1, 7] and torch.tensor(True).tolist() is True and float(changed[0]) == 1


def check_constants_as_numbers():
    starts = np.arange(0, 9, 4)
    assert [torch.zeros(10)[s:s + 4].shape[0] for s in starts] == [4, 4, 2] and type(starts[-1]) is np.int64
    last = torch.arange(5)[-1]
    assert len(range(last)) == 4 and torch.zeros(9)[slice(last, None)].shape == (5,) and last > 3 and not torch.zeros(1)


def check_numpy_scalars():
    count = np.ceil(7 / 2)
    assert isinstance(count, float) and type(count) is np.float64 and type(int(count)) is int and type(count.item()) is float
    assert not isinstance(np.prod((2, 3)), int) and isinstance(np.maximum(2, 3) + 1, np.integer) and np.power(2, 3) == 8
    assert np.float32(0.1) == 0.1 and float(np.float32(0.1)) != 0.1 and np.clip(9, 0, 5) == np.min([5, 6]) == 5


if __name__ == "__main__":
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
