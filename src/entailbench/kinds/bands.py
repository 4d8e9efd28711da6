"""Slices by a number that takes many values."""


def band(name: str, number: int) -> str:
    """Between two powers of two, so that a slice means the same in every run."""
    low = 2 ** number.bit_length() // 2
    return f"{name}={low}-{2 * low - 1}" if low > 1 else f"{name}={number}"
