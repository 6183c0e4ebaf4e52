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
from .implicit_hessian import ImplicitHessian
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
# Firth's formula for the matrix is approximate, and without BFGS to correct it a fit can take hundreds of steps.
# Pricing it at this many passes or more keeps it for about as long as a fit takes.
INEXACT_PRICE = 15
STALE_SAFETY = 8  # where the curvature changes fast, an old matrix can understate the gain several times over
# Conjugate gradients leave out the flattest directions. From an extrapolated start, with columns correlated at
# 0.99, those have hidden this many times the predicted gain.
FIRST_STEP_SAFETY = 25
# Along a path every search may end at its first step, which cannot show that the matrix has aged. So it is kept for
# this multiple of its price at most, which adds an eighth to the work.
LIFETIME = 8
# As the classes separate, the curvature falls with the loss. A matrix is kept for a fall by this factor at most.
MOST_LOSS_RATIO = 3
HIGHEST_PRICE = 40  # of a matrix that is formed, in passes: about what conjugate gradients take in all
# Conjugate gradients may spend this multiple of the matrix's price, before it is formed after all.
PATIENCE = 2
# Their limit when there is no room for a matrix. It only ends a hopeless search: most need a few hundred.
MOST_PRODUCTS = 40_000
MOST_IMPLICIT_STEPS = 30  # a search that needs more is too ill-conditioned for rough solves
DAMPING = 1e-14  # the share added to the diagonal: just above its rounding error
LASSO_DAMPING = 1e-12  # more, since the lasso's active columns may repeat each other exactly


def sample_thinning(n: int, d: int) -> int:
    """A sample of one row in this many says enough about the curvature."""
    return min(n // max(SAMPLE_ROWS, TALL * d) or 1, MOST_THINNING)


class Hessian:
    """The Hessian of ``loss`` plus a ridge penalty, as an operator on arrays in the shape of ``beta``.

    Call `move_to` at each iterate, then `solve` or ``@``, then `update` with the result of the line search.
    With ``exact=True`` it never samples and never uses conjugate gradients. A ``guess``, such as the matrix at a
    nearby point, is used until it proves slow.
    """

    def __init__(self, loss: LogLoss, exact: bool = False, guess: np.ndarray | None = None) -> None:
        self._loss = loss
        self._full_price, self._solving_price = prices(loss.design.X, len(loss.scale))  # in passes
        if not loss.hessian_is_exact:
            self._full_price = max(self._full_price, INEXACT_PRICE)
        # A fit with no penalty needs a matrix in the end, and was refused if there is no room for one.
        self._has_room = loss.scale.size <= MOST_COEFFICIENTS or not loss.scale.any()
        self._must_store = exact
        self._operator: StoredHessian | ImplicitHessian | None = None
        self._z = np.empty(0)  # the scores at the present iterate
        self._age = 0  # iterates since the operator was made
        self._outdated_below = 0.0  # the loss at which it must be made again
        self._has_gone_stale = False  # whether the last operator dropped had all the rows, and was dear
        self._penalty = Penalty()  # of the search under way
        self._steps = 0  # of that search
        self._last_gain = np.inf
        self._draw_sample(1 if exact else sample_thinning(*loss.design.X.shape))
        if guess is not None:
            self._operator = StoredHessian(guess.copy())

    @property
    def is_fresh(self) -> bool:
        """Whether it was made at this iterate and from all the rows, so that making it again would not help."""
        return self._age == 0 and self._thinning == 1

    @property
    def is_stored(self) -> bool:
        """Whether it is held as a matrix, so that a product with it costs no pass."""
        return isinstance(self._operator, StoredHessian)

    @property
    def safety_factor(self) -> float:
        """How many times larger the true gain may be than the one that this Hessian predicts."""
        if not self.is_stored and self._steps == 0:
            return FIRST_STEP_SAFETY
        return STALE_SAFETY if self._has_gone_stale and not self.is_fresh else 1

    def move_to(self, point: Iterate, penalty: Penalty) -> None:
        """Get ready to solve at ``point``."""
        if penalty is not self._penalty:  # a new search
            self._penalty, self._steps, self._last_gain = penalty, 0, np.inf
        if point.z is not self._z:
            self._z = point.z
            self._age += 1
        is_old = self._age > LIFETIME * max(self._price, 1) or point.loss < self._outdated_below
        # Conjugate gradients cost little to set up, so they are never carried to another iterate or penalty.
        if is_old or not self.is_stored:
            self._outdated_below = point.loss / MOST_LOSS_RATIO
            self._make_operator()

    def solve(self, b: np.ndarray, free: np.ndarray) -> np.ndarray:
        """The x, zero but for the ``free`` coefficients, for which H x = b in those."""
        assert self._operator is not None
        damping = DAMPING if self._penalty.l1 is None else LASSO_DAMPING
        if (x := self._operator.solve(b, free, self._penalty.l2, damping)) is not None:
            return x
        if not self._has_room:
            raise ConvergenceError(
                f"The columns are too strongly related to solve for {b.size:,} coefficients under so weak a "
                f"penalty. Use a stronger one, or keep to {MOST_COEFFICIENTS:,} coefficients."
            )
        self._must_store = True
        self._make_operator()
        return self.solve(b, free)

    def __matmul__(self, v: np.ndarray) -> np.ndarray:
        assert self._operator is not None
        return self._operator @ v if self._penalty.l2 is None else self._operator @ v + self._penalty.l2 * v

    def update(self, old: Iterate, new: Iterate | None, gain: float) -> None:
        """Learn from a step that promised ``gain``, or drop the operator. ``new`` is None if the step failed."""
        slow = gain > FAST_GAIN_RATIO * self._last_gain
        self._last_gain = gain
        self._steps += 1
        self._must_store |= self._steps > MOST_IMPLICIT_STEPS
        # If a matrix from all the rows costs less than a pass, form one after any step that changes it.
        cheap = self._full_price < 1 and gain > NEAR_OPTIMUM * old.loss
        overdue = slow and self._age + 1 >= PAYBACK * self._price
        if isinstance(self._operator, StoredHessian) and new is not None and not (cheap or overdue):
            self._operator.learn((new.beta - old.beta).ravel(), (new.gradient - old.gradient).ravel())
            return
        self._operator = None
        self._has_gone_stale = self._thinning == 1 and not cheap  # a sample may be slow without being old
        sample_misled = new is None or (slow and old.loss - new.loss < NEAR_OPTIMUM * old.loss)
        if self._thinning > 1 and sample_misled:
            self._draw_sample(max(self._thinning // SAMPLE_GROWTH, 1))

    def matrix(self) -> np.ndarray:
        """The exact Hessian at the last iterate of a finished search that had no penalty."""
        if isinstance(self._operator, StoredHessian) and self.is_fresh:
            return self._operator.H
        return self._loss.hessian(self._z, self._loss.design)

    def _draw_sample(self, thinning: int) -> None:
        """Use one row in ``thinning`` from now on."""
        self._thinning, self._price = thinning, self._full_price / thinning
        self._rows, self._sample = self._loss.design.sample(len(self._loss.y) // thinning)

    def _make_operator(self) -> None:
        """Form the matrix, or set up conjugate gradients if that is cheaper."""
        self._age = 0
        price = self._price + self._solving_price
        if self._has_room and (price < HIGHEST_PRICE or self._must_store):
            self._operator = StoredHessian(self._loss.hessian(self._z[:, self._rows], self._sample))
        else:
            budget = PATIENCE * price if self._has_room else MOST_PRODUCTS
            self._operator = ImplicitHessian(self._loss, self._z, budget)
