"""The Hessian that Newton's method uses, kept as cheap as fast progress allows.

A pass over X, for the loss and gradient, takes about n d operations and a Hessian n d^2. So `Hessian` prices
its work in passes, and saves in three ways:

- with many rows, it forms the matrix from a sample of them (Byrd, Chin, Neveitt and Nocedal, 2011);
- it keeps the matrix from step to step, with BFGS updates, until a new one would pay for itself;
- where the matrix would be very dear, it does without one and uses conjugate gradients.

The loss and gradient always come from all the rows, so none of this changes the answer. The constants were set
by timing the problems in benchmarks/, and most can be out by a factor of two at little cost.
"""

import numpy as np

from ..errors import ConvergenceError
from .design import Design, spread_rows
from .implicit_hessian import ImplicitHessian, SlowProgressError
from .objective import TALL, Iterate, LogLoss, Penalty
from .prices import prices
from .stored_hessian import MOST_COEFFICIENTS, StoredHessian

SAMPLE_ROWS = 5_000  # at least, and TALL to a column; with m rows the relative error is about 2 sqrt(d / m)
MOST_THINNING = 20  # a sample keeps one row in this many at least: a smaller one saves less than a pass
SAMPLE_GROWTH = 3  # when a sample has misled; three such rises reach all the rows
NEAR_OPTIMUM = 1e-5  # a step that gains less than this share of the loss leaves the curvature as it was
# A step is fast if it cuts the gain to this share, as it does when H is within a fifth of the truth.
FAST_GAIN_RATIO = 0.04
PAYBACK = 1.5  # replace a slow matrix once the passes since it was formed come to this multiple of its price
# Firth's formula for the matrix is approximate and BFGS corrects it. Pricing it at this many passes or more
# keeps it for about as long as a fit takes.
INEXACT_PRICE = 15
STALE_SAFETY = 8  # where the curvature changes fast, an old matrix can understate the gain several times over
# Conjugate gradients leave out the flattest directions, and the lasso's step the coefficients at zero. From an
# extrapolated start, with columns correlated at 0.99, those have hidden this many times the predicted gain.
FIRST_STEP_SAFETY = 25
# As the classes separate, the curvature falls with the loss. A matrix is kept for a fall by this factor at most.
MOST_LOSS_RATIO = 3
# With this few coefficients, cover even those at zero: cheaper than a new matrix for each that the lasso adds.
FEW_COEFFICIENTS = 300
HIGHEST_PRICE = 40  # of a matrix that is formed, in passes: about what conjugate gradients take in all
# Conjugate gradients may spend this multiple of the matrix's price, before it is formed after all.
PATIENCE = 2
# Their limit when there is no room for a matrix: four times what would solve 10,000 equations exactly.
MOST_PRODUCTS = 40_000
MOST_IMPLICIT_STEPS = 30  # a search that needs more is too ill-conditioned for rough solves
DAMPING = 1e-14  # the share added to the diagonal: just above its rounding error
LASSO_DAMPING = 1e-12  # more, since the lasso's active columns may repeat each other exactly


def sample_thinning(n: int, d: int) -> int:
    """A sample of one row in this many says enough about the curvature."""
    return min(n // max(SAMPLE_ROWS, TALL * d), MOST_THINNING)


class Hessian:
    """The Hessian of ``loss`` plus a ridge penalty, as an operator on arrays in the shape of ``beta``.

    Call `move_to` at each iterate, then `solve` or ``@``, then `update` with the result of the line search.
    With ``exact=True`` it never samples and never uses conjugate gradients. A ``guess``, such as the matrix at a
    nearby point, is used until it proves slow.
    """

    def __init__(self, loss: LogLoss, exact: bool = False, guess: np.ndarray | None = None) -> None:
        self._loss = loss
        self._must_store = exact
        self._operator: StoredHessian | ImplicitHessian | None = None
        self._z = np.empty(0)  # the scores at the present iterate
        self._age = 0  # iterates since the operator was made
        self._price = 1.0  # of making it, in passes
        self._outdated_below = 0.0  # the loss at which it must be made again
        self._has_gone_stale = False  # whether a matrix from all the rows has proved too old
        self._columns = np.arange(loss.movable.shape[1])  # of beta, that the operator covers
        self._index: np.ndarray | None = None  # their positions in beta.ravel(); None for all
        self._penalty = Penalty()  # of the search under way
        self._steps = 0  # of that search
        self._last_gain = np.inf
        self._draw_sample(1 if exact else sample_thinning(*loss.design.X.shape))
        if guess is not None:
            self._operator = StoredHessian(guess.copy())

    @property
    def is_fresh(self) -> bool:
        """Whether it was made at this iterate and from all the rows, so that there is none better."""
        return self._age == 0 and self._thinning == 1

    @property
    def safety_factor(self) -> float:
        """How many times larger the true gain may be than the one that this Hessian predicts."""
        is_partial = self._penalty.l1 is not None or isinstance(self._operator, ImplicitHessian)
        if is_partial and self._steps == 0:
            return FIRST_STEP_SAFETY
        return STALE_SAFETY if self._has_gone_stale and not self.is_fresh else 1

    @property
    def _size(self) -> int:
        return len(self._loss.movable) * len(self._columns)

    @property
    def _has_room(self) -> bool:
        """For a matrix. A fit with no penalty needs one in the end, and was refused if it was too large."""
        return self._size <= MOST_COEFFICIENTS or not self._loss.scale.any()

    def move_to(self, point: Iterate, free: np.ndarray, penalty: Penalty) -> None:
        """Get ready to solve at ``point`` for the ``free`` coefficients, or for some of them."""
        if penalty is not self._penalty:  # a new search
            self._penalty, self._steps, self._last_gain = penalty, 0, np.inf
        if point.z is not self._z:
            self._z = point.z
            self._age += 1
        # Conjugate gradients cost little to set up, so they are never carried to another iterate or penalty.
        is_kept = isinstance(self._operator, StoredHessian) and point.loss >= self._outdated_below
        if not (is_kept and self._covers(free)):
            self._outdated_below = point.loss / MOST_LOSS_RATIO
            if penalty.l1 is not None and (free.size > FEW_COEFFICIENTS or not self._loss.is_tall):
                self._choose_columns(free)
            self._make_operator()

    def solve(self, b: np.ndarray, free: np.ndarray) -> np.ndarray:
        """The x, zero but for the ``free`` coefficients, for which H x = b in those."""
        assert self._operator is not None
        l2 = None if self._penalty.l2 is None else self._gather(self._penalty.l2)
        damping = DAMPING if self._penalty.l1 is None else LASSO_DAMPING
        try:
            return self._scatter(self._operator.solve(self._gather(b), self._gather(free), l2, damping))
        except SlowProgressError:
            if not self._has_room:
                raise ConvergenceError(
                    f"The columns are too strongly related to solve for {self._size:,} coefficients under so "
                    f"weak a penalty. Use a stronger one, or keep to {MOST_COEFFICIENTS:,} coefficients."
                ) from None
        self._must_store = True
        self._make_operator()
        return self.solve(b, free)

    def __matmul__(self, v: np.ndarray) -> np.ndarray:
        assert self._operator is not None
        product = self._scatter(self._operator @ self._gather(v))
        return product if self._penalty.l2 is None else product + self._penalty.l2 * v

    def update(self, old: Iterate, new: Iterate | None, gain: float) -> None:
        """Learn from a step that promised ``gain``, or drop the operator. ``new`` is None if the step failed."""
        slow = gain > FAST_GAIN_RATIO * self._last_gain
        self._last_gain = gain
        self._steps += 1
        self._must_store |= self._steps > MOST_IMPLICIT_STEPS
        # If a matrix from all the rows costs less than a pass, form one after any step that changes it.
        cheap = self._price * self._thinning < 1 and gain > NEAR_OPTIMUM * old.loss
        overdue = slow and self._age + 1 >= PAYBACK * self._price
        if isinstance(self._operator, StoredHessian) and new is not None and not (cheap or overdue):
            self._operator.learn(self._gather(new.beta - old.beta), self._gather(new.gradient - old.gradient))
            return
        self._operator = None
        self._has_gone_stale = self._thinning == 1 and not cheap  # a sample may be slow without being old
        sample_misled = new is None or (slow and old.loss - new.loss < NEAR_OPTIMUM * old.loss)
        if self._thinning > 1 and sample_misled:
            self._draw_sample(self._thinning // SAMPLE_GROWTH)

    def matrix(self) -> np.ndarray:
        """The exact Hessian at the last iterate of a finished search that had no penalty."""
        if isinstance(self._operator, StoredHessian) and self.is_fresh:
            return self._operator.H
        return self._loss.hessian(self._z, self._loss.design)

    def _draw_sample(self, thinning: int) -> None:
        """Use one row in ``thinning`` from now on."""
        self._thinning, n = max(thinning, 1), len(self._loss.y)
        self._rows: np.ndarray | slice = slice(None)
        self._sample: Design = self._loss.design
        if self._thinning > 1:
            self._rows = spread_rows(n, n // self._thinning)
            self._sample = self._loss.design.sample(self._rows)

    def _choose_columns(self, free: np.ndarray) -> None:
        """Cover the intercept and each column with a free coefficient."""
        needed = free.sum(axis=0) > 0
        needed[0] = True
        (self._columns,) = needed.nonzero()
        (self._index,) = np.concatenate([needed] * len(free)).nonzero()

    def _make_operator(self) -> None:
        """Form the matrix, or set up conjugate gradients if that is cheaper."""
        loss, z, columns = self._loss, self._z, self._columns
        forming, solving = prices(loss.design.X, len(z), len(columns))
        self._age = 0
        self._price = forming / self._thinning
        total_price = self._price + solving
        if self._has_room and (total_price < HIGHEST_PRICE or self._must_store):
            self._operator = StoredHessian(loss.hessian(z[:, self._rows], self._sample.columns(columns)))
            self._price = self._price if loss.hessian_is_exact else max(self._price, INEXACT_PRICE)
            return
        budget = PATIENCE * total_price if self._has_room else MOST_PRODUCTS
        self._operator = ImplicitHessian(loss.design.columns(columns), z, loss.movable[:, columns], budget)

    def _covers(self, free: np.ndarray) -> bool:
        return self._index is None or np.count_nonzero(self._gather(free)) == np.count_nonzero(free)

    def _gather(self, array: np.ndarray) -> np.ndarray:
        """The entries that the operator covers, as a vector."""
        return array.ravel() if self._index is None else array.take(self._index)

    def _scatter(self, vector: np.ndarray) -> np.ndarray:
        """The reverse of `_gather`, with zeros elsewhere."""
        if self._index is None:
            return vector.reshape(self._loss.movable.shape)
        array = np.zeros(self._loss.movable.shape)
        array.put(self._index, vector)
        return array
