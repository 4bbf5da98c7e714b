import numpy as np
import pyarrow as pa
import pytest

from minimaxroc.tables.core import key_index


@pytest.mark.parametrize("colliding", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_codes_are_those_of_a_dict(monkeypatch, seed, colliding):
    monkeypatch.setattr(key_index, "BATCH_KEYS", 7)
    if colliding:
        honest = key_index.hashes_of
        monkeypatch.setattr(
            key_index, "hashes_of", lambda keys: honest(keys) | np.uint64(2**63 - 1)
        )
    random = np.random.default_rng(seed)
    lengths = random.choice([0, 1, 2, 7, 8, 9, 14, 15, 16, 17, 2000], 60)
    pool = [random.integers(3, size=length, dtype=np.uint8).tobytes() for length in lengths]
    index, known = key_index.KeyIndex(), {}
    for size in 0, 1, 5, 30, 3, 100:
        keys = [pool[at] for at in random.integers(len(pool), size=size)]
        cells = pa.array([b"skipped", *keys], pa.binary())[1:]
        assert index.find(cells).tolist() == [known.get(key, -1) for key in keys]
        assert index.add(cells).tolist() == [known.setdefault(key, len(known)) for key in keys]
        assert index.keys.to_pylist() == list(known)


@pytest.mark.parametrize("length", [300, 512, 513, 3000])
def test_point_mutants_of_one_protein_spread_over_the_table(length):
    mutants = [b"A" * at + b"W" + b"A" * (length - at - 1) for at in range(length)]
    hashes = key_index.hashes_of(pa.array(mutants, pa.binary()))
    assert len(set(hashes.tolist())) == length
    assert np.unique(hashes >> np.uint64(48), return_counts=True)[1].max() < 8
