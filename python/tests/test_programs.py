"""Random array programs never decrypt a wrong number: each matches NumPy, or is refused.

A range that is tracked wrongly shows as a wrong number. Noise has margins too wide for that, so each
value also carries its exact weight on every lookup result, whose norm the tracked noise must bound.
"""

import collections
import dataclasses
import os
import pickle

import numpy as np

import manyboot as mb

PROGRAMS = int(os.environ.get("MANYBOOT_TEST_PROGRAMS", 200))
STEPS = 8
# Room for the lookup results of one program.
SOURCES = 512


@dataclasses.dataclass
class Value:
    encrypted: mb.EncryptedArray
    clear: np.ndarray
    # Along the first axis, the weight of each lookup result.
    weights: np.ndarray


class Program:
    def __init__(self, seed, client, server, path):
        self.rng, self.sources = np.random.default_rng(seed), 0
        self.client, self.server, self.path = client, server, path
        self.values = [self.fresh(), self.fresh()]

    def run(self):
        steps = [self.linear] * 4 + [self.binary, self.lookup, self.pair] * 2 + [self.travel]
        for _ in range(STEPS):
            self.values.append(value := self.pick(steps)(self.pick(self.values[-2:])))
            low, high = value.encrypted.range
            assert low <= value.clear.min() and value.clear.max() <= high
            assert np.linalg.norm(value.weights, axis=0).max() <= value.encrypted.noise + 1e-9
            assert self.client.decrypt(value.encrypted).tolist() == value.clear.tolist()

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def small(self, *shape):
        return self.rng.integers(-1, 3, shape)

    def fresh(self):
        low = int(self.rng.integers(-3, 3))
        high = low + int(self.rng.integers(1, 4))
        clear = self.rng.integers(low, high + 1, (3, 3))
        key = self.pick([self.client, self.client.public_key()])
        return Value(key.encrypt(clear, min=low, max=high), clear, np.zeros((SOURCES, 3, 3)))

    def linear(self, a):
        rows, columns = a.clear.shape
        factor, constant = self.small(columns), self.small(rows, 1)
        left, right = self.small(2, rows), self.small(columns, 3)
        index, axis = self.rng.integers(0, rows, 3), self.pick([0, 1])
        kernel = self.small(min(rows, 2), 1)
        operations = [
            lambda x: constant - x,
            lambda x: x * factor + constant,
            lambda x: x + x,
            lambda x: left @ x,
            lambda x: x @ right,
            lambda x: x.T,
            lambda x: x[index],
            lambda x: x[::-1, :2],
            lambda x: x.sum(axis, keepdims=True),
            lambda x: conv2d(x, kernel),
        ]
        return self.apply(self.pick(operations), a)

    def binary(self, a):
        operations = [
            lambda x, y: x + y,
            lambda x, y: x - y[::-1],
            lambda x, y: np.concatenate([x, y])[1:4],
            lambda x, y: np.stack([x, y]).sum(0),
        ]
        return self.apply(self.pick(operations), a, self.partner(a))

    def partner(self, a):
        return self.pick([b for b in self.values if b.clear.shape == a.clear.shape])

    def apply(self, operation, *operands):
        zero = operation(*(0 * a.clear for a in operands))
        weights = np.zeros((SOURCES, *zero.shape))
        for source in range(self.sources):
            weights[source] = operation(*(a.weights[source] for a in operands)) - zero
        encrypted = operation(*(a.encrypted for a in operands))
        return Value(encrypted, operation(*(a.clear for a in operands)), weights)

    def lookup(self, a):
        low, high = a.encrypted.range
        table = self.small(*self.pick([(), a.clear.shape]), high - low + 1)
        # A narrow range lets the noise reach its limit first.
        table = self.pick([table, table % 2, table % 2, 0 * table])
        each = np.broadcast_to(table, (*a.clear.shape, high - low + 1))
        clear = np.take_along_axis(each, a.clear[..., None] - low, -1)[..., 0]
        return self.result(self.server.apply(table, a.encrypted), clear)

    def pair(self, a):
        b = self.partner(a)
        pairs = np.prod([np.ptp(value.encrypted.range) + 1 for value in (a, b)])
        if pairs > 16 and self.rng.random() < 0.8:
            return self.lookup(a)
        function = self.pick([np.less, lambda i, j: i * j % 2])
        encrypted = self.server.apply_pair(function, a.encrypted, b.encrypted)
        return self.result(encrypted, function(a.clear, b.clear).astype(int))

    def result(self, encrypted, clear):
        weights = np.eye(SOURCES, clear.size, -self.sources).reshape(SOURCES, *clear.shape)
        self.sources += clear.size
        return Value(encrypted, clear, weights)

    def travel(self, a):
        if self.pick([True, False]):
            return dataclasses.replace(a, encrypted=pickle.loads(pickle.dumps(a.encrypted)))
        a.encrypted.save(self.path)
        return dataclasses.replace(a, encrypted=mb.load(self.path))


def conv2d(x, kernel):
    if isinstance(x, mb.EncryptedArray):
        return x.conv2d(kernel)
    return (np.lib.stride_tricks.sliding_window_view(x, kernel.shape) * kernel).sum((2, 3))


def test_never_a_wrong_number(client, server, tmp_path):
    outcomes = collections.Counter()
    for seed in range(PROGRAMS):
        try:
            Program(seed, client, server, tmp_path / "x.ct").run()
            outcomes["right"] += 1
        except mb.Error as error:
            causes = [cause for cause in ("widest", "pairs", "noise") if cause in str(error)]
            assert causes, f"seed {seed}: {error}"
            outcomes[causes[0]] += 1
        except AssertionError as error:
            raise AssertionError(f"seed {seed}") from error
    print(dict(outcomes))
    assert outcomes["right"] > PROGRAMS / 2
    assert outcomes["widest"] and outcomes["pairs"] and outcomes["noise"]
