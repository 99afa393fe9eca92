"""Classify encrypted handwritten digits with a network of two hidden layers.

Pixels and activations are bits, and each neuron has a few weights of +1 or -1. It counts the inputs
that agree with their weight, which is a matrix product, and fires above its own threshold, which is
a table. A count of up to 15 fits a 4-bit lookup, and one of up to 31 can still be decrypted.
"""

import argparse
import time
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits  # type: ignore[import-untyped]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

import manyboot as mb

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

SIZES = (64, 128, 64, 10)
FAN_INS = (15, 15, 31)
TEST_IMAGES = 320
INK = 8  # A pixel, from 0 to 16, is a 1 from here on.


@dataclass
class Layer:
    weights: Integers  # inputs x neurons
    thresholds: Integers  # The last layer's are not used.

    @property
    def offsets(self) -> Integers:
        """What turns `bits @ weights` into a count, so that every neuron's range starts at 0."""
        return np.asarray((self.weights < 0).sum(axis=0))


def clear_scores(network: list[Layer], bits: Integers) -> Integers:
    *hidden, last = network
    for layer in hidden:
        bits = (bits @ layer.weights + layer.offsets >= layer.thresholds).astype(np.int64)
    return bits @ last.weights + last.offsets


def encrypted_scores(
    server: mb.ServerKey, network: list[Layer], bits: mb.EncryptedArray
) -> tuple[mb.EncryptedArray, float]:
    """All that the server does, and the seconds that it spent in lookups."""
    *hidden, last = network
    in_lookups = 0.0
    for layer in hidden:
        counts = bits @ layer.weights + layer.offsets
        tables = np.arange(counts.range[1] + 1) >= layer.thresholds[:, None]
        start = time.perf_counter()
        bits = server.apply(tables.astype(np.int64), counts)
        in_lookups += time.perf_counter() - start
    return bits @ last.weights + last.offsets, in_lookups


def strongest(weights: Floats, count: int) -> Floats:
    """The signs of each neuron's `count` largest weights, and 0 for the others."""
    ranks = np.argsort(np.argsort(-np.abs(weights), axis=0), axis=0)
    return np.asarray(np.sign(weights) * (ranks < count))


def train(images: Floats, labels: Integers, seed: int = 0, steps: int = 3000) -> list[Layer]:
    """Adam on real weights, with the quantized network in the forward pass.

    Here a bit is -1 or +1, and gradients pass straight through the rounding.
    """
    rng = np.random.default_rng(seed)
    weights = [rng.normal(0, 0.1, shape) for shape in pairwise(SIZES)]
    biases = [np.zeros(size) for size in SIZES[1:]]
    moments = [np.zeros((2, *values.shape)) for values in weights + biases]
    for step in range(steps):
        batch = rng.choice(len(images), 128)
        x = np.sign(images[batch] + rng.normal(0, 2, (128, 64)) - (INK - 0.5))
        tape = []
        for real, bias, fan_in in zip(weights, biases, FAN_INS, strict=True):
            quantized = strongest(real, fan_in) / np.sqrt(fan_in)
            z = x @ quantized + bias
            tape.append((x, quantized, z))
            x = np.sign(z)

        # The gradient of the cross-entropy, back through the layers.
        error = np.exp(z) / np.exp(z).sum(axis=1, keepdims=True) - np.eye(10)[labels[batch]]
        of_weights: list[Floats] = []
        of_biases: list[Floats] = []
        for depth, (x, quantized, z) in enumerate(reversed(tape)):
            error = error * (np.abs(z) < 1) if depth else error
            of_weights.insert(0, x.T @ error)
            of_biases.insert(0, error.sum(axis=0) * (depth > 0))  # The scores have no bias.
            error = error @ quantized.T

        rate = 0.01 * (1 - step / steps)
        for values, gradient, (mean, square) in zip(
            weights + biases, of_weights + of_biases, moments, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            values -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.3 * values)

    # With c of k inputs in agreement, z is (2c - k) / sqrt(k) + bias.
    return [
        Layer(
            strongest(real, k).astype(np.int64),
            np.ceil((k - bias * np.sqrt(k)) / 2).astype(np.int64),
        )
        for real, bias, k in zip(weights, biases, FAN_INS, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="lut4")
    parser.add_argument("--allow-weak", action="store_true")
    args = parser.parse_args()

    images, labels = load_digits(return_X_y=True)
    test, training = np.split(np.random.default_rng(0).permutation(len(images)), [TEST_IMAGES])
    with threadpool_limits(1):  # On matrices this small, threads only wait for each other.
        network = train(images[training], labels[training])
    bits = (images[test] >= INK).astype(np.int64)

    client, server = mb.keygen(args.preset, allow_weak=args.allow_weak)
    server.prepare()
    encrypted = client.encrypt(bits, min=0, max=1)
    start = time.perf_counter()
    result, in_lookups = encrypted_scores(server, network, encrypted)
    seconds = time.perf_counter() - start
    scores = client.decrypt(result)

    np.testing.assert_array_equal(scores, clear_scores(network, bits))
    print(f"The scores of {len(test)} test images equal those in the clear.")
    print(f"Accuracy: {np.mean(scores.argmax(axis=1) == labels[test]):.1%}")
    print(f"{seconds / len(test):.3f} s an image, {1 - in_lookups / seconds:.1%} outside lookups")


if __name__ == "__main__":
    main()
