"""Formats that cannot be read, named for what they are."""

import re

from minimaxroc.errors import DataError

SIGNATURE_BYTES = 512
_EXPORT = "Export the table as TSV or Parquet."
_UNPACK = "Unpack it, and name the table inside."
_FORMATS = {
    rb"\x89HDF\r\n\x1a\n": f"an HDF5 file (as .h5, .h5ad and .loom are). {_EXPORT}",
    rb".{257}ustar(\x0000|  \0)": f"a tar archive. {_UNPACK}",
    rb"PK(\x03\x04|\x05\x06)": f"a zip archive. {_UNPACK}",
    rb"7z\xbc\xaf\x27\x1c": f"a 7z archive. {_UNPACK}",
    rb"BAM\x01": "a BAM file. Make a table from the text that `samtools view` prints.",
    rb"CRAM[\x01-\x04]": "a CRAM file. Make a table from the text that `samtools view` prints.",
    rb"BCF[\x02\x04]": "a BCF file. Turn it into text with `bcftools view`.",
    rb"(RDX[23]\n)?X\n\0\0\0[\x02\x03]": f"an R data file (RDS or RData). {_EXPORT}",
    rb"SQLite format 3\0": f"an SQLite database. {_EXPORT}",
    rb"\x93NUMPY": f"a NumPy array file. {_EXPORT}",
}


def refuse_foreign(name: str, start: bytes) -> None:
    for signature, description in _FORMATS.items():
        if re.match(signature, start, re.DOTALL):
            raise DataError(f"{name} is {description}")
