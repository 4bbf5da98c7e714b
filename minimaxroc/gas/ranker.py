"""Ranking the features that could be added to a model, fitting exactly as few as will do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from minimaxroc.engine.arrays import blocks_of
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.errors import DataError
from minimaxroc.gas.design import Design, Features
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.model import LinearPredictor, Model, Predictor, Trials, null_predictor
from minimaxroc.gas.objectives import Objective, auc_of
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

INNER_FOLDS = 5
NEAR_LOSS = 1e-9
FIRST_BATCH_CELLS = 1 << 13
# With less work than this in a step, screening costs more than it saves.
LEAST_SCREENED_CELLS = 1 << 15


@dataclass(frozen=True)
class Node:
    """A fitted set of features, in the order added. It has a predictor for each design.

    Its merit is found by `judge`, only if it is asked for.
    """

    features: tuple[int, ...]
    columns: list[int]
    predictors: list[Predictor]
    scores: Array
    positive: Array
    judge: Callable[[], Array]

    @cached_property
    def merit(self) -> float:
        return float(self.judge()[0])

    @cached_property
    def auc(self) -> float:
        return float(auc_of(self.scores[None], self.positive)[0])


class CandidateRanker:
    """The first design is of all the samples; an objective that holds rows out adds its folds."""

    def __init__(
        self,
        features: Features,
        samples: Samples,
        model: Model,
        objective: Objective,
        random_key: RandomKey,
        workers: Workers,
    ) -> None:
        self.features, self.model, self.objective = features, model, objective
        self._workers = workers
        is_large = len(features.values) * len(samples.rows) >= LEAST_SCREENED_CELLS
        self._screens = is_large and None not in (model.screen, objective.ceiling)
        folds = samples.folds(INNER_FOLDS, random_key.branch("inner")) if objective.held_out else []
        if objective.held_out and not folds:
            raise DataError(
                "too few samples in a class for cv-auc's inner folds; use --objective auc."
            )
        design = partial(Design, features, samples.labels, workers=workers)
        self.design = design(samples.rows, rough=self._screens and not folds)
        inner = [design(part.rows, held, rough=self._screens) for part, held in folds]
        self._designs = [self.design, *inner]
        self._judged = range(1 if folds else 0, len(self._designs))
        varying = np.append(0, np.cumsum(self.design.varies))[features.starts]
        self.usable = np.diff(varying) > 0

    def root(self) -> Node:
        """The null model, or that of the kept features."""
        predictors: list[Predictor] = [null_predictor(design.positive) for design in self._designs]
        scores = [
            p.scores(np.empty((0, len(d.rows))))[None] for p, d in zip(predictors, self._designs)
        ]
        judge = partial(self._merit, [scores[index] for index in self._judged], 0)
        node = Node((), [], predictors, scores[0][0], self.design.positive, judge)
        for feature in np.flatnonzero(self.usable[: self.features.kept]).tolist():
            node = self.extended(node, feature)
        return node

    def extended(self, node: Node, feature: int) -> Node:
        columns = node.columns + self._varying_columns(feature)
        trials = [
            self._fitter(node, index, columns[:-1])(np.array(columns[-1:]))
            for index in range(len(self._designs))
        ]
        judge = partial(self._merit, [trials[index].scores for index in self._judged], len(columns))
        predictors = [trial.predictor(0) for trial in trials]
        features, scores = (*node.features, feature), trials[0].scores[0]
        return Node(features, columns, predictors, scores, node.positive, judge)

    def closest_fit(self, node: Node) -> Node:
        """The node with the unused feature that gives the least loss."""
        candidates = self.unused(node)
        losses = self.exact(node, candidates, merits=False)[1]
        return self.extended(node, int(candidates[least_loss(candidates, losses)]))

    def discount(self, feature: int, share: float) -> None:
        """From now on, the feature's coefficients are penalised 1 / share times as much."""
        for design in self._designs:
            design.scaling.scale[self.features.columns_of([feature])] /= np.sqrt(share)

    def is_perfect(self, node: Node) -> bool:
        return (node.merit if self.objective.held_out else node.auc) == 1

    def unused(self, node: Node) -> Array:
        unused = self.usable.copy()
        unused[list(node.features)] = False
        return np.flatnonzero(unused)

    def improvements(self, node: Node) -> Iterator[int]:
        """The features that improve on a node: by merit, then by loss, then in column order."""
        near, candidates = self.objective.near, self.unused(node)
        ceilings = self.ceilings(node, candidates)
        hopeful = np.flatnonzero(ceilings > node.merit + near)
        hopeful = hopeful[np.argsort(-ceilings[hopeful], kind="stable")]
        candidates, ceilings = candidates[hopeful], ceilings[hopeful]
        merits, losses = np.full(len(candidates), -np.inf), np.empty(len(candidates))
        unbounded = int(np.count_nonzero(ceilings == np.inf))
        first_cells = min(FIRST_BATCH_CELLS, 2 * self.model.block_cells)
        fitted, batch = 0, max(2, first_cells // len(self.design.rows))
        while True:
            best = merits.max(initial=-np.inf)
            needed = int(np.count_nonzero(ceilings >= best - near))
            if fitted < needed:
                part = slice(fitted, min(needed, max(fitted, unbounded) + batch))
                merits[part], losses[part] = self.exact(node, candidates[part])
                fitted, batch = part.stop, 8 * batch
            elif best > node.merit + near:
                equals = np.flatnonzero(merits >= best - near)
                chosen = equals[least_loss(candidates[equals], losses[equals])]
                merits[chosen] = -np.inf
                yield int(candidates[chosen])
            else:
                return

    def exact(self, node: Node, candidates: Array, *, merits: bool = True) -> tuple[Array, Array]:
        """The merit (zero, if not wanted) and the loss of the node with each candidate added."""
        found, is_single = np.empty((2, len(candidates))), self._is_one_column(candidates)

        def ranker(base: Sequence[int]) -> Callable[[Array], Array]:
            fitters = [self._fitter(node, index, base) for index in self._judged]

            def of_columns(columns: Array) -> Array:
                trials = [fit(columns) for fit in fitters]
                scores = [trial.scores for trial in trials]
                merit = self._merit(scores, len(base) + 1) if merits else np.zeros(len(columns))
                return np.stack([merit, np.sum([trial.loss for trial in trials], axis=0)])

            return of_columns

        if is_single.any():
            columns = self.features.starts[candidates[is_single]]
            parts = blocks_of(len(columns), len(self.design.rows), self.model.block_cells)
            judged = self._workers.map(ranker(node.columns), [columns[part] for part in parts])
            found[:, is_single] = np.hstack(list(judged))
        for index in np.flatnonzero(~is_single):
            *own, last = self._varying_columns(candidates[index])
            found[:, index] = ranker(node.columns + own)(np.array([last]))[:, 0]
        return found[0], found[1]

    def ceilings(self, node: Node, candidates: Array) -> Array:
        """Merits that the candidates cannot pass; infinite where nothing is known."""
        if not self._screens:
            return np.full(len(candidates), np.inf)
        by_column = np.mean([self._column_ceilings(node, index) for index in self._judged], axis=0)
        first_columns = self.features.starts[candidates]
        return np.where(self._is_one_column(candidates), by_column[first_columns], np.inf)

    def _is_one_column(self, features: Array) -> Array:
        starts = self.features.starts
        return np.asarray(starts[features + 1] - starts[features] == 1)

    def _varying_columns(self, feature: int) -> list[int]:
        return [c for c in self.features.columns_of([feature]) if self.design.varies[c]]

    def _column_ceilings(self, node: Node, index: int) -> Array:
        design, parent = self._designs[index], node.predictors[index]
        ceiling = self.objective.ceiling
        assert self.model.screen and isinstance(parent, LinearPredictor) and ceiling
        labels, rows = np.append(design.positive, design.held_positive), self._judged_rows(design)
        rough = self.model.screen(design.scaled(node.columns), parent, labels, len(design.positive))

        def of_block(columns: slice) -> Array:
            block = design.rough[columns]
            bounded, scores = rough.optimistic_scores(block)
            ceilings = np.full(len(block), np.inf)
            ceilings[bounded] = ceiling(scores[:, rows], labels[rows], len(node.columns) + 2)
            return ceilings

        blocks = blocks_of(len(design.rough), len(design.rows), rough.block_cells)
        return np.concatenate(list(self._workers.map(of_block, blocks)))

    def _fitter(self, node: Node, index: int, base: Sequence[int]) -> Callable[[Array], Trials]:
        design, start = self._designs[index], node.predictors[index]
        scaled = design.scaled(base)
        return lambda columns: self.model.fit(
            scaled, design.scaled(columns), design.positive, start
        )

    def _judged_rows(self, design: Design) -> slice:
        return slice(len(design.positive) if self.objective.held_out else 0, None)

    def _merit(self, scores: Sequence[Array], columns: int) -> Array:
        """The mean over the judged designs, given each one's scores."""
        merits = []
        for index, own in zip(self._judged, scores):
            design = self._designs[index]
            labels = design.held_positive if self.objective.held_out else design.positive
            merits.append(
                self.objective.merit(own[:, self._judged_rows(design)], labels, columns + 1)
            )
        return np.asarray(np.mean(merits, axis=0))


def least_loss(candidates: Array, losses: Array) -> int:
    """Where the least loss is; of equals, that of the first column."""
    equals = np.flatnonzero(losses <= losses.min() + NEAR_LOSS)
    return int(equals[candidates[equals].argmin()])
