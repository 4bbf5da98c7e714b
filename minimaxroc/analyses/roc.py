"""`roc`: every cut of every curve, or fewer that hold its shape."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.risks import risks_of
from minimaxroc.analyses.inputs.study import Study, blanked, load_study
from minimaxroc.analyses.job import Job
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.cuts import Cuts, join, key_signs
from minimaxroc.engine.risk import Risks, net_benefit
from minimaxroc.engine.rules import COMPARISONS, comparison_codes
from minimaxroc.engine.shape import corners, hull, outline
from minimaxroc.feedback import listed, notify
from minimaxroc.options.roc import RocOptions
from minimaxroc.results import Array, Result


def roc(job: Job, options: RocOptions) -> Result:
    study = load_study(job, options, subjects=bool(options.plot))
    if undefined := np.flatnonzero(~study.curves.defined).tolist():
        notify(f"one class, and so no curve: {listed(list(map(study.name, undefined)))}.")
    files: dict[str, bytes] = {}
    risks = risks_of(study, options.risk)
    if options.plot:
        from minimaxroc.analyses.report.pictures import roc_picture

        files = roc_picture(study, options.plot, risks, options.plot_size)
    return Result(_parts(study, options, risks), files)


def _parts(study: Study, options: RocOptions, risks: Risks | None) -> Iterable[pa.Table]:
    curves, table = study.curves, partial(roc_table, study, risks=risks)
    if options.points or options.hull:
        shape = hull if options.hull else corners if options.corners else None
        return [table(outline(curves, options.points, shape))]
    if options.corners:
        return (table(cuts).slice(skip) for cuts, skip in _corners(curves.map(corners)))
    # A block that goes on with a curve begins with the last cut of the block before.
    return curves.map(lambda cuts: table(cuts).slice(int(cuts.tp[0] + cuts.fp[0] > 0)))


def _corners(blocks: Iterator[Cuts]) -> Iterator[tuple[Cuts, int]]:
    """Corners, and how many of the first were given before. A block's last may not be one."""
    held, skip = next(blocks), 0
    for block in blocks:
        if len(held) > 2:
            yield held.take(np.arange(len(held) - 1)), skip
            held, skip = held.take(np.arange(len(held) - 2, len(held))), 1
        held = corners(join([held, block]).without_repeats())
    yield held, skip


def roc_table(study: Study, cuts: Cuts, risks: Risks | None = None) -> pa.Table:
    curves, undefined = study.curves, None
    defined = curves.defined[cuts.segments]
    if not defined.all():
        cuts = cuts.where(cuts.each(defined) | (cuts.called == 0))
        undefined = ~cuts.each(curves.defined[cuts.segments])
    lower, called = cuts.spread(curves.lower[cuts.segments]), cuts.called
    thresholds = cuts.key * key_signs(lower) + 0.0
    rules = comparison_codes(lower, called == 0)
    no_rule = np.isnan(thresholds) if undefined is None else np.isnan(thresholds) | undefined
    numbers: dict[str, Array] = {
        "threshold": thresholds,
        "tp": cuts.tp,
        "fp": cuts.fp,
        "fn": cuts.spread(cuts.positives) - cuts.tp,
        "tn": cuts.spread(cuts.negatives) - cuts.fp,
        "tpr": cuts.tpr,
        "fpr": cuts.fpr,
        "precision": ratio(cuts.tp, called),
    }
    if risks:
        rows, known = cuts.spread(cuts.positives + cuts.negatives), risks.known[cuts.segments]
        benefit = net_benefit(cuts.tp, cuts.fp, rows, risks.at(cuts)[0])
        numbers["net_benefit"] = np.where(cuts.spread(known), benefit, np.nan)
    codes = pa.array(rules, mask=no_rule)
    columns = {"rule": pa.DictionaryArray.from_arrays(codes, COMPARISONS, safe=False)}
    columns |= {name: blanked(values, undefined) for name, values in numbers.items()}
    return study.table(cuts.each(cuts.segments), columns)
