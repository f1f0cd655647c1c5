"""Makes the allocator fair to peers that cannot write into a given buffer."""

import ctypes


def keep_freed_memory() -> None:
    """Has glibc reuse its heap, so that a peer that must allocate gets warm pages."""
    trim_threshold, mmap_max = -1, -4
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt:
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)
