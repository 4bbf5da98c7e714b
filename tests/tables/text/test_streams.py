import bz2
import gzip
import lzma
import os
import struct
import subprocess
import sys
import threading
import zlib

import pyarrow as pa
import pytest

from tests.tables.reading import CLEAN, read, refusal, table

ROWS = CLEAN * 100
TEXT = table("id\tscore\tlabel\n", "s{n}\t{s}\t{y}\n", ROWS).encode()


def bgzip_block(data):
    body = zlib.compress(data, wbits=-15)
    header = bytes.fromhex("1f8b08040000000000ff060042430200") + struct.pack("<H", len(body) + 25)
    return header + body + struct.pack("<II", zlib.crc32(data), len(data))


def bgzip(data):
    return bgzip_block(data) + bgzip_block(b"")


COMPRESSORS = [
    gzip.compress,
    bgzip,
    bz2.compress,
    lzma.compress,
    lambda data: pa.compress(data, "zstd", asbytes=True),
]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_known_by_content_and_may_be_concatenated(compress):
    assert read(compress(TEXT)).rows == ROWS
    assert read(compress(TEXT[:999]) + compress(TEXT[999:]), block_bytes=500).rows == ROWS


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_compressed_file_cut_anywhere_is_an_error(compress):
    whole = compress(TEXT)
    for end in 20, len(whole) // 2, len(whole) - 1:
        assert "truncated" in refusal(whole[:end])


def test_bgzip_cut_between_two_blocks_is_an_error():
    assert "end-of-file marker" in refusal(bgzip_block(TEXT))


def test_a_named_pipe_is_read_like_a_file(cli, folder):
    os.mkfifo("pipe")
    content = gzip.compress((folder / "scores.tsv").read_bytes())
    threading.Thread(target=(folder / "pipe").write_bytes, args=[content], daemon=True).start()
    assert cli("auc pipe").row == cli("auc scores.tsv").row


def test_standard_input_is_the_default(cli, folder):
    command = [sys.executable, "-m", "minimaxroc", "auc"]
    piped = subprocess.run(command, input=(folder / "scores.tsv").read_bytes(), capture_output=True)
    assert piped.stdout.decode() == cli("auc scores.tsv").out


@pytest.mark.parametrize(("path", "words"), [("nowhere.tsv", "No such file"), (".", "directory")])
def test_an_unreadable_path(cli, path, words):
    cli("auc", path).assert_fails(1, f"cannot read {path}", words)


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize("at", [0, 3, 30])
def test_damage_to_a_later_stream_never_ends_the_file(compress, at):
    half = TEXT.index(b"s200")
    later = bytearray(compress(TEXT[half:]))
    later[at] ^= 0xFF
    assert "damaged" in refusal(compress(TEXT[:half]) + later)


@pytest.mark.parametrize("padding", [4, 200_000])
def test_padding_between_streams_never_ends_the_file(padding):
    def padded(compress):
        half = TEXT.index(b"s200")
        return b"".join(compress(part) + bytes(padding) for part in (TEXT[:half], TEXT[half:]))

    assert read(padded(lzma.compress)).rows == ROWS
    assert read(padded(gzip.compress)).rows == ROWS
    assert "damaged" in refusal(padded(bz2.compress))


def test_bgzip_and_gzip_may_follow_each_other():
    start, end = TEXT[:999], TEXT[999:]
    assert read(bgzip(start) + gzip.compress(end)).rows == ROWS
    assert read(gzip.compress(start) + bgzip(end)).rows == ROWS
    assert "end-of-file marker" in refusal(bgzip_block(start) + gzip.compress(end))
    assert "end-of-file marker" in refusal(gzip.compress(start) + bgzip_block(end))
    assert "end-of-file marker" in refusal(bgzip(start) + bgzip_block(end))
