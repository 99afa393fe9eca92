"""Presets, keys, files and pickles."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import manyboot as mb

STORED = Path(__file__).resolve().parents[2] / "crates/manyboot/tests/corpus/1/sparse-ternary"


def command(*arguments):
    return subprocess.check_output([sys.executable, "-m", "manyboot", *arguments], text=True)


def test_presets_are_those_of_the_command():
    entries = json.loads(command("presets", "--json"))
    for preset, entry in zip(mb.presets(), entries, strict=True):
        for name in (name for name in dir(preset) if not name.startswith("_")):
            assert getattr(preset, name) == pytest.approx(entry[name], abs=0.01)
    assert mb.Preset("lut3") == mb.Preset("lut4") != mb.Preset("toy")
    assert pickle.loads(pickle.dumps(mb.Preset("lut4"))).name == "lut4"


def test_custom_parameters(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(command("presets", "toy", "--toml").replace("norm = 5.0", "norm = 4.0"))
    client, _ = mb.keygen(path, allow_weak=True)
    preset = pickle.loads(pickle.dumps(client.preset))
    assert (preset.name, preset.norm) == ("custom", 4)
    path.write_text("[sparse]\nbits =")
    with pytest.raises(mb.Error, match="mine.toml.*line 2"):
        mb.Preset(path)


@pytest.mark.parametrize(
    ("preset", "message"),
    [("toy", "allow_weak=True"), ("lut9", "no preset"), ("absent.toml", "absent"), (4, "not int")],
)
def test_refused_presets(preset, message):
    with pytest.raises(mb.Error, match=message):
        mb.keygen(preset)


def test_mixed_keys(keys):
    other = mb.keygen("toy", allow_weak=True)
    for client, server in (keys, other, keys):
        assert client.decrypt(server.apply(lambda v: 15 - v, client.encrypt(4))) == 11
    x = keys[0].encrypt([1])
    for mix in (lambda: other[1].apply(abs, x), lambda: other[0].decrypt(x)):
        with pytest.raises(mb.Error, match="key mismatch"):
            mix()
    with pytest.raises(mb.Error, match="key mismatch"):
        x + other[0].encrypt([1])


def test_several_owners_encrypt_for_one_key(client, server):
    public = client.public_key()
    x = public.encrypt([[1, 7]], max=7) + public.encrypt([[-3], [2]], min=-4, max=3)
    assert client.decrypt(server.apply(abs, x)).tolist() == [[2, 4], [3, 9]]
    assert public.key_id == client.key_id == server.key_id == x.key_id


@pytest.mark.parametrize("way", ["file", "pickle"])
def test_everything_travels(client, server, tmp_path, way):
    def travel(thing):
        if way == "pickle":
            assert b"manyboot._" not in pickle.dumps(thing)
            return pickle.loads(pickle.dumps(thing))
        thing.save(tmp_path / type(thing).__name__)
        return mb.load(tmp_path / type(thing).__name__)

    table = travel(client.encrypt_table([3, 1, 2], inputs=(0, 2), outputs=(0, 3)))
    x = travel(travel(client.public_key()).encrypt([[2], [0]], max=2))
    y = travel(travel(server).apply(table, x))
    assert travel(client).decrypt(travel(y + y)).tolist() == [[4], [6]]


def test_pickles_of_the_first_release_open():
    def unpickle(kind, state):
        """A class of the package's top level, made with no arguments, and then given its state."""
        return pickle.loads(
            b"\x80\x03cmanyboot\n%s\n)\x81%sb." % (kind, pickle.dumps(state, 3)[2:-1])
        )

    def stored(kind, name):
        return unpickle(kind, (STORED / name).read_bytes())

    client, server = stored(b"ClientKey", "client"), stored(b"ServerKey", "server")
    y = server.apply(stored(b"EncryptedTable", "table"), stored(b"EncryptedArray", "fresh"))
    assert client.decrypt(y).tolist() == [[3], [2], [1]]
    assert client.decrypt(stored(b"PublicKey", "public-key").encrypt(1)) == 1
    parameters = (STORED / "parameters.toml").read_text()
    assert unpickle(b"Preset", ("custom", parameters)) == client.preset


def test_files_suit_the_command_in_a_new_process(client, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.save("s.key")
    client.encrypt([0, 2], max=2).save("x.ct")
    (tmp_path / "table.csv").write_text("7,8,9\n")
    command("apply", "--key", "s.key", "--table", "table.csv", "x.ct", "-o", "y.ct")
    assert client.decrypt(mb.load("y.ct")).tolist() == [7, 9]


def test_bad_files_name_the_cause(client, server, tmp_path):
    path = tmp_path / "file"
    with pytest.raises(mb.Error, match="file"):
        mb.load(path)
    server.save(path)
    good = path.read_bytes()
    for bad, cause in [
        (good[:-100], "truncated"),
        (good[:-100] + bytes(100), "damaged"),
        (good.replace(b'"manyboot":"1"', b'"manyboot":"9"', 1), "newer"),
        (b"1,2,3\n" * 10, "not a manyboot file"),
    ]:
        path.write_bytes(bad)
        with pytest.raises(mb.Error, match=cause):
            mb.load(path)


def test_a_client_key_is_never_overwritten(client, server, tmp_path):
    client.save(tmp_path / "c.key")
    for thing in (client, server):
        with pytest.raises(mb.Error, match="not overwritten"):
            thing.save(tmp_path / "c.key")


def test_a_public_key_takes_wide_ranges(client):
    x = client.public_key().encrypt([-16, 15], min=-16, wide=True)
    assert (x.range, client.decrypt(x).tolist()) == ((-16, 15), [-16, 15])


def test_a_variant_of_a_preset_keeps_its_name_in_a_pickle():
    assert pickle.loads(pickle.dumps(mb.Preset("paper-bolt-m3-r5"))).name == "paper-bolt-m3-r5"
