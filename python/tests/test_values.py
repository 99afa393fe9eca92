"""Which clear values are taken, and which are refused."""

import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import manyboot as mb


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefdgO", ">i4", ">u8"])
def test_any_type_and_order(client, dtype):
    values = np.array([[0, 1, 1], [1, 0, 0]], dtype)
    for view in (values, values.T, values[:, ::-2]):
        assert client.decrypt(client.encrypt(view)).tolist() == view.tolist()


@pytest.mark.parametrize(
    "values", [7, [], [[], []], range(3), (1, 2.0, True), [Fraction(4, 2), Decimal(3), np.half(1)]]
)
def test_python_values(client, values):
    assert client.decrypt(client.encrypt(values)).tolist() == np.array(values, int).tolist()


def test_large_values_are_exact(client):
    for values in ([2**63 - 1], [-(2**63)], [2**53 + 1, float(2**53)]):
        x = client.encrypt(values, min=min(values))
        assert client.decrypt(x).tolist() == values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0, 16], "16 at index 1 is outside the range 0 to 15"),
        ([[0, 0], [-1, 0]], "-1 at index (1, 0) is outside"),
        ([1, 1.5], "1.5 at index 1 is not an integer"),
        (1.5, "value 1.5 is not"),
        (np.array([[0, np.nan]]), "nan at index (0, 1)"),
        ([0, float("nan")], "nan at index 1"),
        ([float("inf")], "inf at index 0"),
        (np.array([0, 2.0**63]), "at index 1 is not an integer of 64 bits"),
        (np.array([1, 2**64 - 1], np.uint64), "18446744073709551615 at index 1"),
        ([-1, 2**63], "9223372036854775808 at index 1"),
        ([1, 2**70], "1180591620717411303424 at index 1"),
        ([1, "2"], "'2' at index 1"),
        (np.array(["3"]), "'3' at index 0"),
        ([1, None], "None at index 1"),
        ([1, 2j], "2j at index 1"),
        ([Decimal("NaN")], "at index 0"),
        (np.array([1], "m8[ns]"), "timedelta64"),
        (np.ma.array([1, 2], mask=[0, 1]), "at index 1 is masked"),
        ({1, 2}, "{1, 2} is not"),
        ([[1], [2, 3]], "inhomogeneous"),
    ],
)
def test_refusals_give_value_and_position(client, values, message):
    for key in (client, client.public_key()):
        with pytest.raises(mb.Error, match=re.escape(message)):
            key.encrypt(values)


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        ({"max": 16}, "widest allowed is 16"),
        ({"min": 3, "max": 2}, "empty"),
        ({"min": 0.5}, "min 0.5 is not"),
        ({"max": [1, 2]}, "one integer"),
    ],
)
def test_bad_ranges(client, ends, message):
    with pytest.raises(mb.Error, match=message):
        client.encrypt([1], **ends)


def test_the_range_is_never_read_from_the_data(client):
    assert client.encrypt([3]).range == (0, 15)
    assert client.encrypt([3], min=-8).range == (-8, 7)
