"""Why a likelihood has no single maximum: collinear columns, or separated classes."""

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import linprog

from .curvature import MOST_COEFFICIENTS
from .design import Design, Matrix, column_sums, dense, scores
from .encoding import Encoding
from .errors import CollinearityError, SeparationError, listing
from .likelihood import loss_and_residual, per_class
from .objective import Point, Problem


def optimum_is_certain(problem: Problem, point: Point, H: np.ndarray) -> bool:
    """Whether the Hessian at ``point`` proves that there is one finite optimum.

    Along a direction v that separates the classes, v'Hv is at most the Newton decrement times the square of the
    largest margin. Along a collinear one it is zero. Enough curvature in every direction rules out both.
    """
    norm = problem.norm[problem.movable]
    H, g = H / np.outer(norm, norm), point.gradient[problem.movable] / norm
    least = np.linalg.eigvalsh(H)[0]
    return bool(least > 1e-10 and least * problem.design.w.min() > 2 * len(H) * (g @ np.linalg.solve(H, g)))


def _balanced(problem: Problem) -> tuple[Matrix, np.ndarray]:
    """X in units of each column's typical size, which no outlier can distort, and the length of each row."""
    X = problem.design.X if problem.design.shift is None else problem.design.X - problem.design.shift
    sample = sparse.csc_array(abs(X[:: max(X.shape[0] // 2_000, 1)]), dtype=float)
    sizes = [np.median(v) if len(v) else 1.0 for v in np.split(sample.data, sample.indptr[1:-1])]
    X = X * (1 / np.array(sizes))
    X = X.tocsr() if sparse.issparse(X) else X
    return X, np.sqrt(1 + (X * X).sum(axis=1))


def check_collinearity(problem: Problem, encoding: Encoding) -> None:
    """Raise CollinearityError if some columns, with the intercept, are linearly dependent."""
    (n, d), on = problem.design.X.shape, problem.movable[-1]
    terms = np.array(["intercept", *encoding.terms], dtype=object)
    remedy = "Drop the redundant columns, or set lam > 0."
    if d + on[0] > n:
        raise CollinearityError(
            f"There are {d + on[0]:,} coefficients but only {n} rows (n_samples = {n}), so the columns "
            f"{listing(terms[1:], 5)} cannot all be told apart. Use fewer columns, or set lam > 0."
        )
    faults = [f"constant: {listing(terms[1:][~on[1:]], 100)}"] if not on[1:].all() else []
    if 0 < on.sum() <= MOST_COEFFICIENTS:
        X, length = _balanced(problem)
        G = Design(X, length**-2).gram(np.ones(n))[np.ix_(on, on)]
        size = np.sqrt(G.diagonal())
        values, vectors = np.linalg.eigh(G / np.outer(size, size))
        null = vectors[:, values < 1e-14 * max(values[-1], 10)]
        if null.size:
            # Solve for one column of each relation, so that unrelated redundancies are listed apart.
            pivots = linalg.qr(null.T, pivoting=True, mode="r")[1][: null.shape[1]]
            relations = np.abs(np.linalg.solve(null[pivots].T, null.T)) > 1e-5
            faults += sorted(f"one follows from the others: {listing(terms[on][r])}" for r in relations)
    if faults:
        lines = "".join(f"\n  - {fault}" for fault in faults[:50])
        raise CollinearityError(
            f"Some columns add nothing, so their coefficients cannot be told apart:{lines}\n{remedy}"
        )


def _separating_direction(
    X: Matrix, length: np.ndarray, y: np.ndarray, movable: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Few and small coefficients under which no margin is negative and some ``wanted`` ones are positive.

    A margin is a case's score for its own class less that for another, in a (class, case) array. The linear
    program has a constraint per margin but few of them bind, so they are added only as they are broken.
    """
    own, on = np.arange(len(wanted))[:, None] == y, per_class(movable).ravel()
    total = column_sums(X, (own * wanted.sum(axis=0) - wanted) / length).ravel()[on] / wanted.sum()
    A = sparse.csr_array(total[None])  # the first constraint: the wanted margins average at least 1
    added = own.copy()
    while True:
        bound = np.append(-1.0, np.zeros(A.shape[0] - 1))
        result = linprog(np.ones(2 * len(total)), sparse.hstack([-A, A]), bound, bounds=(0, 1e10))
        if not result.success:
            return None
        v = np.zeros(per_class(movable).shape)
        v.flat[on] = result.x[: len(total)] - result.x[len(total) :]
        z = scores(X, v) / length
        margins = z[y, np.arange(len(y))] - z
        broken = np.flatnonzero((margins < -1e-9) & ~added)
        if not len(broken):
            return v, margins
        broken = broken[np.argsort(margins.take(broken))[: 50 + 2 * len(total)]]
        added.put(broken, True)
        other, case = np.unravel_index(broken, margins.shape)
        rows = sparse.csr_array(np.insert(dense(X[case]), 0, 1, axis=1) / length[case, None])
        blocks = [rows * (1.0 * (y[case] == k) - (other == k))[:, None] for k in range(len(wanted))]
        A = sparse.vstack([A, sparse.hstack(blocks, format="csr")[:, on]])


def _separating_terms(problem: Problem, encoding: Encoding) -> tuple[list[str], int]:
    """The terms of every separating direction, and for how many cases they rule out a class."""
    X, length = _balanced(problem)
    classes = len(per_class(problem.movable))
    wanted = np.arange(classes)[:, None] != problem.y
    terms: dict[str, None] = {}
    for _ in range(100 if classes <= 5 else 2):  # with many classes a round is slow, and one is proof
        found = _separating_direction(X, length, problem.y, problem.movable, wanted) if wanted.any() else None
        if found is None or not (wanted & (found[1] > 1e-6)).any():
            break
        v, margins = found
        wanted &= margins <= 1e-6
        terms |= dict.fromkeys(encoding.involved(v[:, 1:]))
    return list(terms), (wanted.sum(axis=0) < classes - 1).sum()


def check_separation(problem: Problem, encoding: Encoding, last: Point | None) -> None:
    """Raise SeparationError if the likelihood rises for ever in some direction.

    If the solver's ``last`` point puts every case on its own side, that is proof. The linear program names fewer
    terms, but with hundreds of them it would take minutes.
    """
    if last and problem.movable.sum() > 100 and (loss_and_residual(last.z, problem.y)[0] < 0.5).all():
        terms, cases = encoding.terms, len(problem.y)
    else:
        terms, cases = _separating_terms(problem, encoding)
    if terms:
        firth = ", set firth=True" if len(problem.movable) == 1 else ""
        raise SeparationError(
            f"The classes are separated by {listing(terms, 100)}: a class is ruled out with certainty for {cases:,} "
            f"of the {len(problem.y):,} cases, so the likelihood keeps rising as the coefficients grow and there is "
            f"no maximum-likelihood estimate. Set lam > 0{firth}, or, if rare levels are the cause, merge them with "
            "others."
        )
