"""Seeds that come from what is being drawn, never from the order in which it happens to be drawn."""

from zlib import crc32


def seed_of(seed: int, *names: object) -> tuple[int, ...]:
    """For example `seed_of(0, "tune", candidate, fold)`."""
    return seed, *(crc32(str(name).encode()) for name in names)
