"""Which of a study's scores are risks: by --risk, or by a saved model that has one."""

import numpy as np

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.engine.risk import Risks
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify
from minimaxroc.saved import Saved, SavedModel
from minimaxroc.tables import spelling


def risks_of(study: Study, asked: bool) -> Risks | None:
    using, segments = study.source.using, study.segments
    owners = using.owners if using else [None] * segments.scores
    links = [own.risk if isinstance(own, SavedModel) else None for own in owners]
    for index, own in enumerate(owners):
        if links[index] and own and (turned := _once_negative(study, own)):
            problem = f'"{study.scores[index]}" was saved with "{turned}" as a negative'
            if asked:
                raise DataError(f"{problem}, so its risk is of something else.")
            notify(f"warning: {problem}, so its risk is not judged.")
            links[index] = None
    ranks_last = np.any(study.curves.last_positives + study.curves.last_negatives)
    if not asked and (ranks_last or not any(links)):
        return None
    if ranks_last:
        raise DataError("--risk needs a risk for each row that counts, and some rows rank last.")
    for name, own, link in zip(study.scores, owners, links):
        if asked and isinstance(own, SavedModel) and not link:
            raise DataError(f'the model of "{name}" has no risk. Fit it again, with --cv.')
    risks = Risks(
        segments.from_scores(np.array([asked and not link for link in links])),
        segments.from_scores(np.array([link.intercept if link else np.nan for link in links])),
        segments.from_scores(np.array([link.slope if link else np.nan for link in links])),
    )
    _require_probabilities(study, risks)
    return risks


def _once_negative(study: Study, saved: Saved) -> str | None:
    """A label that is positive now, and was not when the file was saved."""
    negative = set(map(spelling, saved.classes.negative))
    return next((own for own in study.summary.classes.positive if spelling(own) in negative), None)


def _require_probabilities(study: Study, risks: Risks) -> None:
    low, high = study.curves.extremes()
    transforms = study.summary.transforms
    is_changed = study.segments.from_scores(np.isin(study.scores, transforms.normalized_columns))
    is_changed = is_changed | transforms.abs | transforms.log10
    for segment in np.flatnonzero(risks.is_risk & (study.curves.lower | is_changed))[:1].tolist():
        name = study.name(segment)
        raise DataError(
            f'a risk must be high for positives, and taken as it is; but "{name}" is low for '
            "them, or changed by --abs, --log10 or --normalize."
        )
    for segment in np.flatnonzero(risks.is_risk & ((low < 0) | (high > 1)))[:1].tolist():
        raise DataError(
            f'--risk needs probabilities from 0 to 1, and "{study.name(segment)}" runs from '
            f"{low[segment]:g} to {high[segment]:g}."
        )
