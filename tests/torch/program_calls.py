"""One call of PyTorch, NumPy or einops, in each dtype and in spellings right and wrong."""

# ruff: noqa: E501
import random
import re
import warnings

warnings.simplefilter("ignore")

HEAD = """import einops, numpy as np, torch, torch.nn as nn, torch.nn.functional as F
def f(x):
    return """

DTYPES = [
    *("bool", "uint8", "int8", "int16", "int32", "int64", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
]

TORCH = """
x.unfold(2, 3, 2); F.unfold(x, (2, 2), stride=2); F.fold(x[0], (3, 5), (2, 1), 1, 0, 1)
F.fold(x.reshape(2, 48, 4), (3, 3), (2, 2)); x.window(2, 3, 1); x.as_strided((2, 3), (1, 2))
F.pad(x, (1, 1)); F.pad(x, (1, 1, 1, 1), mode='reflect'); F.pad(x, (1, 1, 1, 1), mode='replicate')
F.pad(x, (1, 1, 1, 1), mode='circular'); F.pad(x, (1, 1, 1, 1), mode='symmetric')
F.pad(x[0], (1, 1), mode='reflect'); F.pad(x[0], (1, 1), mode='replicate'); F.pad(x, (1, 1), value=2)
F.pad(x, (1, 1, 1, 1), mode='edge'); F.pad(x, (1, 1, 1, 1), mode='wrap'); F.im2col(x, 2)
x.permute((0, 2, 3, 1)); x.transpose(1, 2); x.swapaxes(1, 2); x[0, 0].t(); x.mT; x.movedim((0, 1), (1, 0))
torch.expand(x, x.shape); x.power(2); torch.power(x, 2); x.mod(2); torch.mod(x, 2); torch.Tensor.mod(x, 2)
x.squeeze((0, 1)); x.unsqueeze(1); x[:1].expand((3, 4, 6, 8)); x[:1].broadcast_to((3, 4, 6, 8))
x.reshape((2, -1)); x.view((2, -1)); x.flatten(1, 2); x.unflatten(3, (2, 4)); x.ravel()
x.narrow(2, 1, 3); x.select(2, 1); x.diagonal(0, 2, 3); x.split((2, 4), 2)[0]; x.chunk(2, 1)[0]
x.tensor_split(2, 1)[0]; x.tensor_split(sections=2, dim=1)[0]; x.tensor_split(indices=(1, 2))[0]
x.unbind(1)[0]; x[:, 1:3]; x[..., ::2]; x[..., ::-1]; x[(0, 1)]; x[:, [2, 0]]; x[[slice(1), slice(2)]]
x.contiguous(memory_format=torch.channels_last); x.clone(); x.roll((1, 1), (2, 3)); x.flip((2, 3))
x.flip((3,)); x.flip((1,)); x.fliplr(); x.rot90(1, (2, 3)); x.repeat((1, 1, 2, 1)); x.tile((2, 1))
F.pixel_shuffle(x, 2); F.pixel_unshuffle(x, 2); F.channel_shuffle(x, 2); x.repeat_interleave(2, 1)
x.detach(); x.numpy(); torch.from_numpy(x.numpy()); torch.from_numpy(x); x.requires_grad_()
x.requires_grad_().numpy(); x.requires_grad_().detach().numpy(); (x.requires_grad_() * 2).numpy()
x.cpu(memory_format=torch.channels_last).view((2, -1)); x.cpu(); x.type_as(x); x.type(torch.FloatTensor)
x.to(torch.float32); x.type(torch.float16); x.float(); x.to('cpu'); x.to(dtype=torch.int32)
x + 1; x - 1; 1 - x; x * 2; x / 2; x // 2; -x; x * 0.5; x >> 1; x & 1; x.add(1); x.add(1, alpha=2)
x.sub(1, alpha=0.5); x.div(2, rounding_mode='floor'); x.abs(); x.sqrt(); x.round(); x.floor(); x.ceil()
x.trunc(); x.clamp(0, 1); x.clamp_min(0); x.relu(); F.relu6(x); x * np.sqrt(8); x * np.float32(2)
x.clone().add_(1); x.clone().mul_(2); x.clone().fill_(1); x.clone().zero_(); x.clone().clamp_(0, 1)
x.sum((2, 3)); x.mean((2, 3)); x.amax((2, 3)); x.amin((2,)); x.max(1)[0]; x.min(); x.sum(1, keepdim=True)
x + x; x - x; x * x; x / x; torch.cat((x, x), 1); torch.stack((x, x), 1); torch.zeros((2, 3)) + x[0, 0, :2, :3]
F.interpolate(x, scale_factor=2); F.interpolate(x, (3, 4), mode='nearest-exact'); torch.view_as_real(x)
einops.rearrange(x, 'n c h w -> n (c h) w'); einops.reduce(x, 'n c (h a) w -> n c h w', 'any', a=2)
einops.reduce(x, 'n c h w -> n c', 'mean'); einops.reduce(x, 'n c h w -> n c', 'max')
F.interpolate(x, scale_factor=2, mode='bilinear'); F.interpolate(x[0], 5, mode='linear'); x.exp()
F.interpolate(x, (3, 4), mode='bicubic'); F.interpolate(x, (3, 4), mode='area'); F.interpolate(x[0], 5)
F.interpolate(x[None], 5); F.interpolate(x[None], 5, mode='trilinear'); x.index_select(1, torch.tensor([0]))
F.max_pool2d(x, 2); F.avg_pool2d(x, 2); F.adaptive_avg_pool2d(x, 2); x.softmax(1); F.gelu(x); x @ x.mT
F.conv2d(x, x[:, :, :3, :3]); F.linear(x, x[0, 0]); F.layer_norm(x, (8,)); x.sigmoid(); x > 0; x == 0
torch.where(x == 0, x, x); x.masked_fill(x == 0, 1); x.pow(2); x.std(1); x.cumsum(1); torch.maximum(x, x)
einops.repeat(x, 'n c h w -> n c h w a', a=2); torch.einsum('nchw->nhwc', x)
nn.CircularPad2d((1, 1, 1, 1))(x); nn.Unfold((2, 2))(x); nn.ZeroPad2d(1)(x); nn.ChannelShuffle(2)(x)
"""

NUMPY = """
np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1))); np.pad(x, 1, mode='symmetric'); np.pad(x, 1, mode='edge')
np.pad(x, 1, mode='replicate'); np.pad(x, 1, mode='circular'); x.window(2, 3, 1); x.add_(1)
np.lib.stride_tricks.sliding_window_view(x, (2, 2), (2, 3)); x.transpose((0, 2, 3, 1)); x.swapaxes(1, 2)
np.moveaxis(x, (0, 1), (1, 0)); x[:1].squeeze(0); np.expand_dims(x, 1); x.T; x.mT; x.flatten(); x.ravel()
np.broadcast_to(x[:1], (3, 4, 6, 8)); x.reshape((2, -1)); np.reshape(x, (2, -1), 'F')
x.reshape((2, -1), copy=False); x.T.reshape((2, -1), copy=False); x.reshape((2, -1), copy=True)
np.split(x, 2, 1)[0]; np.array_split(x, (1, 2), 1)[0]; x[..., ::-1]; x[[slice(1), slice(2)]]; x[:, [2, 0]]
np.ascontiguousarray(x); x.copy(); np.roll(x, (1, 1), (2, 3)); np.flip(x, (2, 3)); np.rot90(x, 1, (2, 3))
np.tile(x, (2, 1)); x.repeat(2, 1); x.astype(np.float32); x.astype(np.float); x.astype(np.int)
x.astype(np.half); x.astype('float'); x.astype(np.double); x.astype(np.long); x.astype('int')
np.asarray(x, dtype=np.float64, copy=False); np.array(x, dtype=np.float32, copy=False); np.asarray(x)
np.asarray(x, dtype=np.float64); np.array(x.T, order='C', copy=False); torch.from_numpy(x); torch.as_tensor(x)
x + 1; x - 1; x * 2; x / 2; x // 2; -x; x * 0.5; x >> 1; x & 1; x / np.sqrt(8); x / np.float32(255)
x * np.int64(2); x * np.prod((1, 2)); x + np.ceil(2.5); x * float(np.sqrt(8)); x * np.pi; x / (np.sqrt(8) + 1)
x.add(1); x.mul(2); x.neg(); np.mul(x, 2); np.multiply(x, 2); np.negative(x); np.neg(x); x.abs(); np.abs(x)
np.eq(x, 1); np.ne(x, 1); np.lt(x, 1); np.le(x, 1); np.gt(x, 1); np.ge(x, 1); np.less(x, 1)
np.sqrt(x); x.round(); np.floor(x); x.clip(0, 1); x.sum((2, 3)); x.mean((2, 3)); x.max((2, 3))
x + x; x - x; np.concatenate((x, x), 1); np.stack((x, x), 1); F.pad(x, (1, 1)); torch.flip(x, (1,))
einops.rearrange(x, 'n c h w -> n (c h) w'); einops.reduce(x, 'n c h w -> n c', 'mean')
"""

GROUP = r"\((-?\d+(?:, -?\d+)*),?\)(?=[,)\]])"
NUMBER = r"(?<![\w.'])\d+(?![\w.'])"

# Each is a pattern, and what one of its matches may become.
RESPELLINGS = [
    (r"(?<=[(, \[])" + GROUP, [r"[\1]", r"\1", r"iter([\1])", r"torch.Size([\1])", "range(2)"]),
    (NUMBER, [r"\g<0>.0", r"np.int64(\g<0>)", r"(\g<0>,)", "True", "None"]),
    (r"\bx\.(\w+)\(", [r"torch.\1(x, ", r"np.\1(x, ", r"F.\1(x, ", r"torch.Tensor.\1(x, "]),
    (r"\b(?:torch|F|np)\.(\w+)\(x,? ?", [r"x.\1(", r"torch.\1(x, ", r"F.\1(x, ", r"np.\1(x, "]),
    (r"\bx\b", ["np.asarray(x)", "torch.as_tensor(x)"]),
    (r"\b(?:torch|np)\.((?:float|int)\d+)\b(?!\()", [r"'\1'", r"np.\1", r"torch.\1", "float"]),
    (r"torch\.(channels_last)", [r"'\1'"]),
    (r"\b(dim|keepdim)=", ["axis=", "keepdims="]),
]


def calls(text):
    return [call.strip() for call in re.split("[;\n]", text) if call.strip()]


def respelled(call):
    for pattern, forms in RESPELLINGS:
        for match in re.finditer(pattern, call):
            for form in forms:
                yield call[: match.start()] + match.expand(form) + call[match.end() :]


def programs(seed, count):
    made = []
    for library, text in (("torch", TORCH), ("numpy", NUMPY)):
        dtypes = [dtype for dtype in DTYPES if (library, dtype) != ("numpy", "bfloat16")]
        for call in calls(text):
            made += [(f"{HEAD}{call}\n", library, dtype) for dtype in dtypes]
            made += [(f"{HEAD}{other}\n", library, "float32") for other in respelled(call)]
    picked = random.Random(seed).sample(range(len(made)), min(count, len(made)))
    return [made[i] for i in sorted(picked)]
