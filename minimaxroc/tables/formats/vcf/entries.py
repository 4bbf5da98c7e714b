"""The entries of a field like CSQ or ANN, one for each transcript, matched to their alleles."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import joined_ranges, starts_of
from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded, flags
from minimaxroc.tables.formats.vcf.header import Field
from minimaxroc.tables.formats.vcf.records import REF, Records
from minimaxroc.tables.formats.vcf.spans import Spans


class Entries(NamedTuple):
    """In order of their alleles. An allele that has none is given an empty one."""

    spans: Spans
    alleles: Array

    def where(self, kept: Array) -> Entries:
        """An allele with none left keeps its entries, emptied."""
        has_any = np.bincount(self.alleles, kept) > 0
        rows = np.flatnonzero(kept | ~has_any[self.alleles])
        return Entries(self.spans.blanked(~kept).take(rows), self.alleles[rows])


def entries_of(records: Records, field: Field) -> Entries:
    spans, counts = records.info(field)[0].split(",")
    if field.key in ("LOF", "NMD"):  # SnpEff puts each of their entries in brackets.
        is_wrapped = (spans.sizes > 1) & (records.text.data[spans.starts] == ord("("))
        spans = Spans(spans.text, spans.starts + is_wrapped, spans.ends - is_wrapped)
    firsts, owners = starts_of(counts), records.owners
    if len(owners) > len(records):
        # Every allele with every entry of its record.
        spans = spans.take(joined_ranges(firsts[owners], (firsts + counts)[owners]))
    alleles = np.arange(len(owners)).repeat(counts[owners])
    entries = Entries(spans, alleles)
    if (place := _allele_part(field)) is None:
        return entries
    is_veps = "Consequence" in field.parts
    written = _as_vep_writes(records) if is_veps else records.alleles
    belongs = _are_named(entries, place, written)
    # After bcftools norm has split a record, its numbers are stale, but its names still hold.
    if "ALLELE_NUM" in field.parts and (is_shared := records.allele_counts[owners] > 1).any():
        numbers = pa.array(records.allele_numbers + 1).cast(pa.string()).cast(pa.binary())
        found = spans.part("|", field.parts.index("ALLELE_NUM")).cells()
        belongs = np.where(
            is_shared[alleles], flags(pc.equal(found, numbers.take(alleles))), belongs
        )
    if (belongs | (spans.sizes == 0)).all():
        return entries
    names = spans.part("|", place).cells()
    if is_veps:
        _check_split_records(records, field, entries, names, belongs)
    # VEP and SnpEff annotate every allele. SpliceAI skips some, so another name is another allele.
    if is_veps or "Annotation" in field.parts:
        _match_the_rest(records, field, entries, names, belongs)
    return entries.where(belongs)


def _are_named(entries: Entries, place: int, written: Spans) -> Array:
    """Marks the entries whose part at `place` is their allele as `written`, or - for none."""
    (spans, alleles), data = entries, written.text.data
    named = np.zeros(len(spans), bool)
    if place == 0:
        # Nearly every name is one letter, and needs no search for its end.
        letters = np.where(written.sizes == 1, data[written.starts], ord("-")).astype(np.uint8)
        named = (data[spans.starts] == letters[alleles]) & (written.sizes <= 1)[alleles]
        named &= data[1:].take(spans.starts, mode="clip") == ord("|")
    if len(rest := np.flatnonzero(~named & (spans.sizes > 0))):
        expected = pc.if_else(written.sizes > 0, written.cells(), b"-").take(alleles[rest])
        named[rest] = flags(pc.equal(spans.take(rest).part("|", place).cells(), expected))
    return named


def _allele_part(field: Field) -> int | None:
    return next((place for place, part in enumerate(field.parts) if part.lower() == "allele"), None)


def _as_vep_writes(records: Records) -> Spans:
    """Where lengths differ, VEP drops a first base that all of a record's alleles share."""
    alleles, owners, data = records.alleles, records.owners, records.text.data
    reference = records.column(REF).take(owners)
    is_counted = ~_is_placeholder(alleles)
    differs = np.bincount(owners, is_counted & (alleles.sizes != reference.sizes)) > 0
    departs = np.bincount(owners, is_counted & (data[alleles.starts] != data[reference.starts])) > 0
    return Spans(
        records.text, alleles.starts + (differs & ~departs)[owners] * is_counted, alleles.ends
    )


def _is_placeholder(alleles: Spans) -> Array:
    return np.asarray(alleles.equal(b"*") | alleles.equal(b"<*>") | alleles.equal(b"<NON_REF>"))


def _check_split_records(
    records: Records, field: Field, entries: Entries, names: pa.Array, belongs: Array
) -> None:
    """Split from A>T,AT after VEP ran, A>AT has entries T and AT; so it has from A>AT,AAT."""
    is_alone = records.allele_counts[records.owners] == 1
    is_matched = np.bincount(entries.alleles, belongs) > 0
    others = np.flatnonzero(~belongs & (is_alone & is_matched)[entries.alleles])
    alts = records.alleles.take(entries.alleles[others]).cells()
    if len(clashes := np.flatnonzero(flags(pc.equal(names.take(others), alts)))):
        record = records.owners[entries.alleles[others[clashes[0]]]]
        raise _cannot_tell(records, record, field, decoded(alts.take(clashes[:1]))[0])


def _cannot_tell(records: Records, record: int, field: Field, alt: str) -> DataError:
    return records.malformed(
        record,
        f"cannot tell which entries of {field.key} are of the allele {alt}. Split and "
        "normalise the file with bcftools norm -m-, and then annotate it.",
    )


def _match_the_rest(
    records: Records, field: Field, entries: Entries, names: pa.Array, belongs: Array
) -> None:
    """Marks, in `belongs`, the entries of longer alleles that were named in another way."""
    alleles, reference = records.alleles, records.column(REF).take(records.owners)
    is_matched = np.bincount(entries.alleles, belongs) > 0
    has_entries = np.bincount(entries.alleles, entries.spans.sizes > 1) > 0
    is_long = ((alleles.sizes > 1) | (reference.sizes > 1)) & ~_is_placeholder(alleles)
    rest = np.flatnonzero(has_entries & is_long & ~is_matched)
    pairs = zip(rest.tolist(), *(decoded(own.take(rest).cells()) for own in (reference, alleles)))
    for allele, ref, alt in pairs:
        record = records.owners[allele]
        first, last = entries.alleles.searchsorted([allele, allele + 1])
        own, least = np.array(decoded(names[first:last])), _least_form(ref, alt)
        is_alone = records.allele_counts[record] == 1
        if (
            not is_alone
            and is_matched[records.owners.searchsorted(record) :][
                : records.allele_counts[record]
            ].any()
        ):
            continue
        if least in own or alt in own:
            belongs[first:last] = own == (least if least in own else alt)
        elif is_alone and len(set(own)) == 1:
            belongs[first:last] = True
        else:
            raise _cannot_tell(records, record, field, alt)


def _least_form(ref: str, alt: str) -> str:
    """Without what the two share at either end, as VEP's --minimal writes it."""
    while ref and alt and ref[0] == alt[0]:
        ref, alt = ref[1:], alt[1:]
    while ref and alt and ref[-1] == alt[-1]:
        ref, alt = ref[:-1], alt[:-1]
    return alt or "-"
