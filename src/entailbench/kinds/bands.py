"""Groups numbers into ranges, so that metrics can be sliced by them."""


def band(name: str, number: int) -> str:
    """Returns a slice such as "size=8-15". Each range starts at a power of two, so it is the same in every run."""
    low = 2 ** number.bit_length() // 2
    return f"{name}={low}-{2 * low - 1}" if low > 1 else f"{name}={number}"
