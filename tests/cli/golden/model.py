def cut(signal, size, hop):
    return signal.unfold(
        -1,
        size,
        hop,
    )


def frames(signal, size):
    return cut(signal, size, size // 2 + 50).contiguous()
