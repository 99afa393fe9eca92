"""Find the edges in an encrypted photograph, with Roberts' cross: sqrt(a^2 + b^2).

a and b are the differences along the two diagonals. Pixels have 3 bits, so that a difference fits a
4-bit lookup, and squares are capped at 7, so that their sum fits the next one.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.datasets import load_sample_image  # type: ignore[import-untyped]

import manyboot as mb

WHITE = 7


def square(difference: int) -> int:
    return min(difference**2, WHITE)


def shade(squares: int) -> int:
    """White where the picture is flat, and black at the steepest edges."""
    return WHITE - round(WHITE * float(np.sqrt(squares / (2 * WHITE))))


def encrypted_edges(server: mb.ServerKey, pixels: mb.EncryptedArray) -> mb.EncryptedArray:
    a = pixels.conv2d([[1, 0], [0, -1]])
    b = pixels.conv2d([[0, 1], [-1, 0]])
    a_squared, b_squared = server.apply_many([(square, a), (square, b)])
    return server.apply(shade, a_squared + b_squared)


def clear_edges(pixels: NDArray[np.int64]) -> NDArray[np.int64]:
    a = pixels[:-1, :-1] - pixels[1:, 1:]
    b = pixels[:-1, 1:] - pixels[1:, :-1]
    return np.asarray(np.vectorize(lambda a, b: shade(square(a) + square(b)))(a, b))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default="edges.png", help="before and after")
    parser.add_argument("--height", type=int, default=128, help="of the result, in pixels")
    parser.add_argument("--preset", default="lut4")
    parser.add_argument("--allow-weak", action="store_true")
    args = parser.parse_args()

    # By danielbuechele on Flickr, under CC BY 2.0.
    photograph = Image.fromarray(load_sample_image("china.jpg")).convert("L")
    small = photograph.resize((args.height * 3 // 2 + 1, args.height + 1))
    pixels = np.asarray(small, dtype=np.int64) * (WHITE + 1) // 256

    client, server = mb.keygen(args.preset, allow_weak=args.allow_weak)
    server.prepare()
    encrypted = client.encrypt(pixels, min=0, max=WHITE)
    start = time.perf_counter()
    result = encrypted_edges(server, encrypted)
    seconds = time.perf_counter() - start
    edges = client.decrypt(result)

    np.testing.assert_array_equal(edges, clear_edges(pixels))
    print(f"All {edges.size} pixels equal those in the clear.")
    print(f"{seconds:.1f} s, {1e3 * seconds / edges.size:.2f} ms a pixel")
    both = np.hstack([pixels[1:, 1:], edges]).repeat(2, axis=0).repeat(2, axis=1)
    Image.fromarray((both * 255 // WHITE).astype(np.uint8)).save(args.output, optimize=True)


if __name__ == "__main__":
    main()
