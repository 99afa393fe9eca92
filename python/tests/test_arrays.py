"""Arrays against NumPy: each expression runs on a clear `x` and on an encrypted one."""

import copy
import re

import numpy as np
import pytest

import manyboot as mb

RNG = np.random.default_rng(1)
VALUES = RNG.integers(-1, 2, (2, 3, 4))


def w(*shape):
    return np.random.default_rng(shape).integers(-1, 2, shape)


@pytest.fixture(scope="module")
def x(client):
    return client.encrypt(VALUES, min=-1, max=1)


SAME_AS_NUMPY = """
x[1]; x[-1, 2, 3]; x[:, ::-1, 1:3]; x[..., None, 0]; x[:, :0]; x[[1, 1, 0]]; x[VALUES > 0]; x[()]
x[[0, 1], :, [3, 2]]; x[np.int8(1)]; x[:, np.array([True, False, True])]
x.reshape(4, -1); x.reshape((6, 4)); x.reshape(-1); x.ravel(); x.T; x.transpose(1, 0, 2)
x.transpose((2, 0, 1)); x[0, 0, 0].reshape(1, 1); x[:0].reshape(0, 7)
x + x; x - x[0]; x[:, :1] + x[0]; -x; +x; x + 3; 3 + x; x - 3; 3 - x; x + True; sum(x)
x + w(3, 1); w(3, 1) + x; w(4) - x; x - w(4); x - np.uint8(3); np.int32(2) * x; x[0, 0, 0] + w(5)
x * -2; 2 * x; x * w(3, 4); w(5, 1, 1, 1) * x; x * [1, 0, -1, 2]; x * 2.0; x * (VALUES > 0)
x @ w(4); x @ w(4, 5); x[0, 0] @ w(4); x[0, 0] @ w(4, 2); x @ w(2, 4, 5); x[0] @ w(2, 1, 4, 5)
x[0, 0] @ w(3, 4, 2); x[0] @ [1, 2, 0, -1]; x[:0] @ w(1, 4, 2); x[..., :0] @ w(0, 2); x[0] @ w(0, 4, 2)
w(3) @ x; w(5, 3) @ x; w(4) @ x[0, 0]; w(2, 4) @ x[0, 0]; w(2, 5, 3) @ x; w(6, 2, 4) @ x[0, 0]
w(6, 2, 3) @ x[0]; [[1, 0, -1]] @ x
x[0].sum(); x.sum(0); x.sum(-1); x.sum((0, 2)); x.sum(axis=1, keepdims=True); x.sum(())
x[0].sum(keepdims=True); x[:0].sum(0); x[:0].sum(1); x[0, 0, 0].sum(); x[0].sum((1, 0))
np.sum(x, axis=(2, 0), keepdims=True); np.add(x, 1); np.subtract(1, x); np.negative(x)
np.dot(x, w(4, 2)); np.dot(w(2, 3), x[0]); np.dot(2, x); np.matmul(w(3), x)
np.concatenate([x, x[:1]]); np.concatenate((x, x), axis=-1); np.concatenate([x, x[0]], None)
np.concatenate(x, 1); np.stack([x, -x], axis=-1); np.stack(list(x)); np.stack([x[0, 0, 0]])
np.vstack([x[0], x[1, 0]]); np.hstack([x, x]); np.hstack([x[0, 0], x[1, 1, 1]])
np.reshape(x, (4, 6), order="F"); np.transpose(x); np.swapaxes(x, 0, 1); np.moveaxis(x, 0, -1)
np.flip(x, 1); np.roll(x, 2, axis=2); np.tile(x[0], 2); np.repeat(x, 2, 0); np.take(x, [5, 1])
np.squeeze(x[:1]); np.expand_dims(x, 1); np.broadcast_to(x[0], (5, 3, 4)); np.diagonal(x)
np.pad(x, 1); np.pad(x[0], ((1, 0), (0, 2)), constant_values=7); np.pad(x, 1, mode="edge")
np.lib.stride_tricks.sliding_window_view(x, 2, axis=-1); copy.deepcopy(x)
"""


@pytest.mark.parametrize("expression", re.split(r"; |\n", SAME_AS_NUMPY.strip()))
def test_same_as_numpy(client, x, expression):
    names = {"np": np, "w": w, "copy": copy, "VALUES": VALUES}
    expected = np.asarray(eval(expression, {**names, "x": VALUES}))
    result = eval(expression, {**names, "x": x})
    assert (result.shape, result.ndim, result.size) == (
        (expected.shape, expected.ndim, expected.size)
    )
    decrypted = client.decrypt(result)
    assert decrypted.dtype == np.int64
    assert decrypted.tolist() == expected.tolist()


def test_conv2d(client, x):
    kernel = np.array([[1, -2, 0], [0, 1, 3]])
    windows = np.lib.stride_tricks.sliding_window_view(VALUES, kernel.shape, axis=(1, 2))
    assert client.decrypt(x.conv2d(kernel)).tolist() == (windows * kernel).sum((3, 4)).tolist()


def test_iterates_over_the_first_axis(client, x):
    assert (len(x), np.shape(x), np.ndim(x), np.size(x)) == (2, (2, 3, 4), 3, 24)
    assert [client.decrypt(row).tolist() for row in x] == VALUES.tolist()
    assert [client.decrypt(row).tolist() for row in reversed(x)] == VALUES[::-1].tolist()
    assert not np.iterable(x[0, 0, 0])


def test_reshaping_keeps_the_small_forms(server, x):
    assert x.reshape(-1)[None].form == "fresh"
    assert server.compact(x).ravel().form == "compact"


def test_tracks_range_and_noise(server, x):
    y = server.apply(abs, x)
    assert (y.range, y.noise) == ((0, 1), 1)
    assert ((y + y).range, (y + y).noise) == ((0, 2), 2)
    assert (y.sum(-1).range, y.sum(-1).noise) == ((0, 4), 2)
    assert (3 - 2 * y).range == (1, 3)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("x == x", "apply_pair(lambda a, b: a == b"),
        ("x != 1", "apply(lambda v: v != c"),
        ("x < x", "a < b"),
        ("1 >= x", "v <= c"),
        ("x * x", "a * b"),
        ("x @ x", "a * b"),
        ("x.conv2d(x)", "a * b"),
        ("x / 2", "v // c"),
        ("x ** 2", "lookup"),
        ("abs(x)", "abs(v)"),
        ("bool(x)", "server.apply"),
        ("1 in x", "lookup"),
        ("int(x)", "decrypt"),
        ("VALUES == x", "lookup"),
        ("VALUES < x", "lookup"),
        ("np.maximum(x, 0)", "lookup"),
        ("np.mean(x)", "numpy.mean"),
        ("np.where(x, 1, 0)", "lookup"),
        ("np.asarray(x)", "decrypt"),
        ("np.array([x, x])", "stack"),
        ("np.array([x, x], dtype=object)", "stack"),
        ("np.sum([x, x])", "stack"),
        ("x + [x, x]", "stack"),
        ("x[x]", "server.apply"),
        ("np.add.reduce(x)", "no methods"),
        ("VALUES.copy().__iadd__(x)", "in place"),
        ("np.sum(x, dtype=float)", "dtype"),
        ("np.ravel(x.T, 'K')", "no order in memory"),
        ("np.reshape(x.T, -1, order='a')", "no order in memory"),
        ("np.take(x, [0], out=np.zeros(1, int))", "clear array"),
        ("np.take(x, x)", "first argument"),
        ("np.pad(x, 1, mode='mean')", "mean"),
        ("np.concatenate([x, VALUES])", "EncryptedArray, not ndarray"),
        ("mb.concatenate([])", "no arrays"),
        ("mb.concatenate([x, x], 3)", "no axis 3"),
        ("mb.concatenate([x, x[..., :1]])", "differ"),
        ("mb.stack([x, x[0]])", "one shape"),
        ("x * 0.5", "0.5 is not an integer"),
        ("x + 'a'", "'a' is not an integer"),
        ("x - -2**63", "64 bits"),
        ("x * 2**62 * 4", "64 bits"),
        ("x + w(5)", "do not broadcast"),
        ("x @ w(3, 2)", "(2, 3, 4) and (3, 2)"),
        ("w(2, 4) @ x", "(2, 4) and (2, 3, 4)"),
        ("x @ 2", "no matrix product"),
        ("x @ w(3, 4, 2)", "broadcast"),
        ("x.conv2d(w(4, 4))", "does not fit"),
        ("x.reshape(5, 5)", "reshape"),
        ("x.sum(3)", "axis 3"),
        ("x.sum((0, 0))", "duplicate"),
        ("x[2]", "out of bounds"),
        ("x.__setitem__(0, 1)", "never changes"),
        ("len(x[0, 0, 0])", "no length"),
        ("mb.EncryptedArray()", "ClientKey.encrypt"),
    ],
)
def test_refusals_say_why(x, expression, message):
    with pytest.raises(mb.Error, match=re.escape(message)):
        eval(expression, {"np": np, "mb": mb, "w": w, "x": x, "VALUES": VALUES})


def test_a_wrong_index_is_also_an_index_error(x):
    with pytest.raises(IndexError):
        x[2]


@pytest.mark.parametrize(
    ("misuse", "hint"),
    [
        (lambda x: 2**x, "c ** v"),
        (lambda x: 5 % x, "c % v"),
        (lambda x: 2 / x, "c // v"),
        (lambda x: x >> 1, "v >> c"),
        (round, "needs a lookup"),
        (lambda x: divmod(x, 2), "needs a lookup"),
        (lambda x: np.pad(x, 1, constant_values=(1, 2, 3)), "broadcast"),
    ],
)
def test_a_refused_operator_suggests_the_right_formula(client, misuse, hint):
    with pytest.raises(mb.Error) as refusal:
        misuse(client.encrypt([1, 2]))
    assert hint in str(refusal.value)
