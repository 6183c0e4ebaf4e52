"""Terms that predict some outcomes perfectly, so that the likelihood has no maximum.

See Albert and Anderson (1984) for the condition, and Konis (2007) for its linear program.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ...arguments import listing
from ..errors import SeparationError
from ..likelihood import loss_and_error, per_class
from ..solver.block import Block, Matrix, dense
from ..solver.design import summing_by
from ..solver.objective import Iterate, LogLoss
from ..tables.encoding import Encoding
from ..tables.terms import Term, name_of
from ..tables.training_set import TrainingSet
from .collinearity import balanced

MANY_COEFFICIENTS = 100  # beyond this the linear program is slow, so cheaper proofs come first
MOST_ROUNDS = 100  # of the linear program, each of which finds more separating terms
NEW_CONSTRAINTS = 50  # added at a time, besides two for each coefficient
LARGEST_COEFFICIENT = 1e10  # in the linear program, which needs a bound
NEGLIGIBLE = 1e-9  # a margin, or a share of the largest coefficient, that is zero but for rounding
CLEAR_MARGIN = 1e-6  # ten times the linear program's own tolerance


def check_pure_levels(data: TrainingSet) -> None:
    """Raise SeparationError if a class never has some level, or never rises above some column's lowest value.

    This is the commonest kind of separation, and counting finds it.
    """
    X, encoding = data.X, data.encoding
    members = summing_by(data.y, np.ones(len(data.y)))
    class_sizes, class_sums = members.sum(axis=1)[:, None], dense(members @ X)
    low, high = dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()
    usable = (low < high) & ((low == 0) | encoding.intercept)
    at_low = (class_sums == class_sizes * low).any(axis=0) & usable
    pure = [encoding.names[j] for j in np.flatnonzero(at_low)]
    ruled_out = X @ at_low.astype(float) > low @ at_low
    for name, span in encoding.references() if encoding.intercept else []:
        if (class_sums[:, span].sum(axis=1) == class_sizes[:, 0]).any():
            pure.append(name)
            ruled_out |= X[:, span].sum(axis=1) == 0
    if pure:
        _raise(pure, int(ruled_out.sum()), len(data.y), len(data.classes))


def check_separation(loss: LogLoss, encoding: Encoding, last: Iterate | None) -> None:
    """Raise SeparationError if the likelihood rises for ever in some direction.

    If the solver's ``last`` iterate gives every case's own class a probability over 1/2, that is proof. The
    linear program names fewer terms, but with hundreds of them it would take minutes.
    """
    n, classes = len(loss.y), len(per_class(loss.movable))
    many = loss.movable.sum() > MANY_COEFFICIENTS
    if many and last and (loss_and_error(last.z, loss.y)[0] < np.log(2)).all():
        _raise(encoding.names, n, n, classes)
    X, row_length = balanced(loss)
    undecided = np.arange(classes)[:, None] != loss.y  # the (class, case) pairs that nothing rules out yet
    terms: dict[str, None] = {}
    for _ in range(1 if many else MOST_ROUNDS):
        found = _separating_direction(X, row_length, loss.y, loss.movable, undecided)
        if found is None or not (undecided & (found[1] > CLEAR_MARGIN)).any():
            break
        direction, margins = found
        undecided &= margins <= CLEAR_MARGIN
        terms |= dict.fromkeys(_involved(encoding, direction[:, 1:]))
    if terms:
        _raise(list(terms), (undecided.sum(axis=0) < classes - 1).sum(), n, classes)


def _raise(terms: list[str], cases: int, n: int, classes: int) -> None:
    firth = ", set firth=True" if classes == 2 else ""
    raise SeparationError(
        f"The classes are separated by {listing(terms, 100)}: a class is ruled out with certainty for {cases:,} "
        f"of the {n:,} cases, so the likelihood keeps rising as the coefficients grow and there is no "
        f"maximum-likelihood estimate. Set lam > 0{firth}, or, if rare levels are the cause, merge them with others."
    )


def _separating_direction(
    X: Matrix, row_length: np.ndarray, y: np.ndarray, movable: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Few and small coefficients under which no margin is negative and some ``wanted`` ones are positive.

    A margin is a case's score for its own class less that for another, in a (class, case) array. The linear
    program has a constraint per margin but few of them bind, so they are added only as they are broken.
    """
    if not wanted.any():
        return None
    own, free = np.arange(len(wanted))[:, None] == y, per_class(movable).ravel()
    total = Block(X).sums((own * wanted.sum(axis=0) - wanted) / row_length).ravel()[free] / wanted.sum()
    A = sparse.csr_array(total[None])  # the first constraint: the wanted margins average at least 1
    added = own.copy()
    while True:
        # The variables are the positive and negative parts of each coefficient, and their sum is minimised.
        bound = np.append(-1.0, np.zeros(A.shape[0] - 1))
        result = linprog(
            np.ones(2 * len(total)), sparse.hstack([-A, A]), bound, bounds=(0, LARGEST_COEFFICIENT)
        )
        if not result.success:
            return None
        direction = np.zeros(per_class(movable).shape)
        direction.flat[free] = result.x[: len(total)] - result.x[len(total) :]
        z = Block(X).scores(direction) / row_length
        margins = z[y, np.arange(len(y))] - z
        broken = np.flatnonzero((margins < -NEGLIGIBLE) & ~added)
        if not len(broken):
            return direction, margins
        worst = broken[np.argsort(margins.take(broken))[: NEW_CONSTRAINTS + 2 * len(total)]]
        added.put(worst, True)
        other, case = np.unravel_index(worst, margins.shape)
        rows = sparse.csr_array(np.insert(dense(X[case]), 0, 1, axis=1) / row_length[case, None])
        blocks = [rows * (1.0 * (y[case] == k) - (other == k))[:, None] for k in range(len(wanted))]
        A = sparse.vstack([A, sparse.hstack(blocks, format="csr")[:, free]])


def _involved(encoding: Encoding, slopes: np.ndarray) -> Iterator[str]:
    """The terms that these slopes single out. Of a column's levels those are the odd ones, reference or not."""
    negligible = NEGLIGIBLE * np.abs(slopes).max(initial=0)
    for term, span in encoding.spans():
        part = slopes[:, span]
        if len(term.names) == 1 and term.sizes(encoding.columns):
            part = np.pad(part, ((0, 0), (term.dropped, 0)))
            part = part - np.median(part, axis=1, keepdims=True)
            term = Term(term.names)
        for entry, size in zip(term.entries(encoding.columns), np.abs(part).max(axis=0), strict=True):
            if size > negligible:
                yield name_of(entry, encoding.columns)
