"""Every kind of lookup, and what each refuses."""

import itertools
import operator
import re

import numpy as np
import pytest

import manyboot as mb


def test_the_first_example():
    client, server = mb.keygen("lut4")
    x = client.encrypt(np.array([[-3, 0], [2, 3]]), min=-4, max=3)
    y = server.apply(lambda v: max(v, 0), x + x)
    assert client.decrypt(y @ np.array([1, -1])).tolist() == [0, -2]
    for engine in ("sparse", "classic"):
        assert server.estimate([(abs, x)], engine=engine).engines == {engine: 4}


def test_negative_values(client, server):
    x = client.encrypt([-8, -1, 0, 7], min=-8, max=7)
    assert client.decrypt(server.apply(lambda v: max(v, 0), x)).tolist() == [0, 0, 0, 7]
    assert client.decrypt(server.apply(lambda v: -3, x)).tolist() == [-3] * 4


@pytest.mark.parametrize("count", [0, 1, 255, 256, 257])
def test_batch_edges(client, server, count):
    values, table = np.arange(count) % 16, np.random.default_rng(count).permutation(16)
    y = server.apply(table, client.encrypt(values))
    assert client.decrypt(y).tolist() == table[values].tolist()


def test_kinds_of_table(client, server):
    values = np.array([[-1, 0, 2], [2, 1, -1]])
    x, bias = client.encrypt(values, min=-1, max=2), np.array([0, 3, -2])
    each = np.random.default_rng(0).integers(0, 16, (2, 3, 4))
    picked = np.take_along_axis(each, values[..., None] + 1, -1)[..., 0]
    tables = [
        ([5, 6.0, True, 0], np.array([5, 6, 1, 0])[values + 1]),
        (lambda v: v > 0, values > 0),
        (np.square, values**2),
        (lambda v: np.maximum(v + bias, 0), np.maximum(values + bias, 0)),
        (each, picked),
        (each[0], each[0][np.arange(3), values + 1]),
        (each[:, :1], each[[[0], [1]], 0, values + 1]),
        (mb.Table(range(10), start=-3), values + 3),
        (client.encrypt_table(lambda v: 2 - v, inputs=(-4, 3), outputs=(-1, 6)), 2 - values),
        (client.encrypt_table(each.reshape(6, 4), inputs=(-1, 2), outputs=(0, 15)), picked),
    ]
    results = server.apply_many((table, x) for table, _ in tables)
    for result, (_, expected) in zip(results, tables, strict=True):
        assert client.decrypt(result).tolist() == expected.tolist()


def test_encrypted_tables_take_no_shape(client):
    with pytest.raises(mb.Error, match="row-major"):
        client.encrypt_table(np.zeros((2, 3, 4)), inputs=(0, 3), outputs=(0, 3))


def test_negacyclic_table(client, server):
    x = client.encrypt([-16, -1, 0, 15], min=-16, wide=True)
    sign = mb.Table(lambda v: v >= 0, negacyclic=True)
    assert client.decrypt(server.apply(sign, x)).tolist() == [0, 0, 1, 1]
    with pytest.raises(mb.Error, match="not negacyclic"):
        server.apply(mb.Table(lambda v: v == 3, negacyclic=True), x)


@pytest.mark.parametrize("function", [operator.mul, operator.lt, min])
def test_pairs_broadcast(client, server, function):
    a, b = [-2, -1, 0, 1, 2], [1, 2, 3]
    x, y = client.encrypt(a, min=-2, max=2), client.encrypt(b, min=1, max=3)
    z = server.apply_pair(function, x[:, None], y)
    assert client.decrypt(z).tolist() == [[function(i, j) for j in b] for i in a]


def test_arrays_share_a_batch(client, server):
    x, y = client.encrypt([1, 15]), client.encrypt([[-2]], min=-2, max=0)
    jobs = [(lambda v: 15 - v, x), (abs, y)]
    assert [client.decrypt(z).tolist() for z in server.apply_many(jobs)] == [[14, 0], [[2]]]
    estimate = server.estimate(jobs, device="cpu")
    assert (estimate.lookups, estimate.batches, estimate.engines) == (3, 1, {"sparse": 3})
    assert estimate.seconds > 0
    assert estimate.memory_bytes > server.preset.server_key_bytes
    assert server.apply_many([]) == []


def test_gates(client, server):
    a, b, c = clear = np.array(list(itertools.product([0, 1], repeat=3))).T
    x, y, z = client.encrypt(clear, max=1)
    for name, operands, expected in [
        ("nand", (x, y), 1 - a * b),
        ("and", (x, y), a & b),
        ("or", (x, y), a | b),
        ("xor", (x, y), a ^ b),
        ("not", (x,), 1 - a),
        ("mux", (x, y, z), np.where(a, b, c)),
    ]:
        assert client.decrypt(server.gate(name, *operands)).tolist() == expected.tolist()


def test_the_compact_form_allows_lookups_only(client, server):
    y = server.apply(lambda v: v // 2, client.encrypt([5, 15]), compact=True)
    assert y.form == "compact"
    assert client.decrypt(server.apply(lambda v: v + 1, y)).tolist() == [3, 8]
    with pytest.raises(mb.Error, match="compact form"):
        y + y


def test_overflow_is_refused(client, server):
    total = client.encrypt([13]) + client.encrypt([7])
    with pytest.raises(mb.Error, match="0 to 30.* widest allowed is 16"):
        server.apply(lambda v: v, total)
    with pytest.raises(mb.Error, match="widest allowed"):
        server.apply(lambda v: v, total * 2**50)
    with pytest.raises(mb.Error, match="widest allowed"):
        client.decrypt(total * 2)


def test_too_much_noise_is_refused(client, server):
    y = server.apply(lambda v: v, client.encrypt([1], max=1))
    assert client.decrypt(server.apply(lambda v: v, 5 * y)).tolist() == [5]
    with pytest.raises(mb.Error, match="noise .* 6.00.* allows 5"):
        server.apply(lambda v: v, 5 * y + y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("apply(range(15), x)", "15 entries"),
        ("apply([0, 1.5] + [0] * 14, x)", "1.5 at index 1"),
        ("apply(range(0, 32, 2), x)", "widest allowed is 16"),
        ("apply(lambda v: v / 2, x)", "f(1), the value 0.5"),
        ("apply(lambda v: None, x)", "f(0), the value None"),
        ("apply(lambda v: 1 // v, x)", "f(0) raised ZeroDivisionError"),
        ("apply(lambda v: [0] * (v + 1), x)", "do not broadcast"),
        ("apply(np.zeros((3, 16)), x)", "shape (3,)"),
        ("apply(np.zeros((2, 0)), x)", "tables of 0"),
        ("apply([], x)", "0 entries"),
        ("apply(3, x)", "a function or a list"),
        ("apply(x, abs)", "must be of type EncryptedArray"),
        ("apply(abs, np.arange(3))", "not ndarray"),
        ("apply(mb.Table(abs, start=0), x)", "no start"),
        ("apply(abs, x, engine='classic')", "no classic engine"),
        ("apply(abs, x, engine='fast')", "no engine 'fast'"),
        ("apply(abs, x, device=0)", "'auto', 'cpu', 'cuda'"),
        ("apply(abs, x, progress='yes')", "progress must be"),
        ("apply(abs, x, cluster='tcp://127.0.0.1:1')", "distributed.Client"),
        ("apply_many((abs, x))", "pair"),
        ("apply_pair(min, x, x)", "16 times 16 pairs"),
        ("apply_pair(min, x, 3)", "not int"),
        ("apply_pair(lambda a, b: [a, b], x, 0 * x)", "one integer"),
        ("gate('nor', x, x)", "no gate 'nor'"),
        ("gate('and', x, x)", "takes bits"),
        ("gate('not')", "takes 1 operand"),
        ("estimate([(range(15), x)])", "15 entries"),
    ],
)
def test_refusals(client, server, call, message):
    names = {"np": np, "mb": mb, "server": server, "x": client.encrypt([1, 2])}
    with pytest.raises(mb.Error, match=re.escape(message)):
        eval("server." + call, names)
