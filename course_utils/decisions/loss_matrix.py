"""What each action costs under each outcome, and the decisions that follow."""

from collections.abc import Callable, Hashable, Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.metadata_routing import MetadataRequest

from .bayes_rule import best_actions, best_actions_within, crossing, expected_losses, losses_of
from .inputs import (
    Floats,
    Labels,
    Rows,
    encode,
    label_array,
    read_proba,
    read_weights,
    rows_of,
    show,
    which_outcome,
    with_index,
)
from .loss_table import Table, read_cells, stack_cells
from .probability import probabilities


class LossMatrix:
    r"""The loss :math:`L(y, a)` of taking action :math:`a` when the outcome is :math:`y`.

    The Bayes rule, :meth:`decide`, takes the action with the least expected loss

    .. math:: R(a \mid p) = \sum_y p_y \, L(y, a).

    Parameters
    ----------
    by_action : mapping or DataFrame, optional
        ``{action: {outcome: loss}}``, or a DataFrame with a row per action. A bare loss in place of the
        inner mapping holds for every outcome.
    by_outcome : mapping or DataFrame, optional
        ``{outcome: {action: loss}}``, or a DataFrame with a row per outcome. Give exactly one of the two.

    Attributes
    ----------
    outcomes, actions : tuple
        The labels, in the order given. A tie goes to the action listed first.
    per_case : bool
        Whether any loss differs by case.

    Notes
    -----
    A loss may hold a value per case. A Series is looked up by index label, so it follows its rows through
    a shuffle or a split, provided that you do not reset the index afterwards. An array is paired by
    position, so estimators and scorers refuse it.

    Examples
    --------
    >>> loss = LossMatrix(by_action={"accept": {"good": 0, "bad": 5}, "reject": {"good": 1, "bad": 0}})
    >>> loss
    action  accept reject
    outcome...
    good         0      1
    bad          5      0
    >>> loss.decide([0.1, 0.2], outcome="bad").tolist()
    ['accept', 'reject']
    """

    def __init__(self, *, by_action: Table | None = None, by_outcome: Table | None = None) -> None:
        self.outcomes, self.actions, cells = read_cells(by_action, by_outcome)
        losses, self._rows = stack_cells(cells)
        self._losses = losses.reshape(len(self.outcomes), len(self.actions), -1)
        self.per_case = self._rows is not None

    @classmethod
    def binary(cls, *, fp: ArrayLike, fn: ArrayLike, tp: ArrayLike = 0, tn: ArrayLike = 0) -> Self:
        """Make a matrix whose outcomes and actions are 0 (negative) and 1 (positive).

        Parameters
        ----------
        fp, fn, tp, tn : float, or a value per case
            The losses of a false positive, a false negative, a true positive and a true negative.

        Examples
        --------
        >>> LossMatrix.binary(fp=1, fn=3).threshold()
        0.25
        """
        return cls(by_outcome={0: {0: tn, 1: fp}, 1: {0: fn, 1: tp}})

    @classmethod
    def from_profits(cls, *, by_action: Table | None = None, by_outcome: Table | None = None) -> Self:
        """Make a matrix from profits, laid out as for the constructor: a loss is minus a profit.

        Examples
        --------
        >>> loss = LossMatrix.from_profits(by_action={"skip": 0, "call": {"yes": 9, "no": -1}})
        >>> loss.threshold("yes")
        0.1
        """
        matrix = cls(by_action=by_action, by_outcome=by_outcome)
        matrix._losses = 0.0 - matrix._losses  # plain negation would display a zero as -0
        return matrix

    def threshold(self, outcome: Hashable = None) -> Any:
        r"""Find the probability at which the choice between two actions flips.

        .. math:: t^* = \frac{L_{FP} - L_{TN}}{(L_{FP} - L_{TN}) + (L_{FN} - L_{TP})}

        Above it, the best action is the one that costs less when `outcome` happens.

        Parameters
        ----------
        outcome : label, optional
            The outcome whose probability is meant. With outcomes 0 and 1 it defaults to 1.

        Returns
        -------
        float, or Series or array of shape (n,) for losses per case

        Raises
        ------
        ValueError
            If one action is never worse than the other, or there are more than two actions or outcomes.

        Examples
        --------
        >>> loss = LossMatrix.binary(fp=1, fn=4)
        >>> loss.threshold(1), loss.threshold(0)
        (0.2, 0.8)
        """
        k = which_outcome(outcome, self.outcomes)
        if len(self.actions) != 2:
            raise ValueError(f"No single threshold separates {len(self.actions)} actions. Use regions().")
        extra = self._losses[:, 1] - self._losses[:, 0]
        for a, never_worse in enumerate([(extra >= 0).all(axis=0), (extra <= 0).all(axis=0)]):
            if never_worse.any():
                where = f" for {never_worse.sum()} of the cases" if self.per_case else ""
                raise ValueError(
                    f"There is no threshold{where}: {show([self.actions[a]])} is always at least as good as "
                    f"{show([self.actions[1 - a]])}, whatever the outcome. Check the losses and their signs; "
                    "if they are right, decide() still works."
                )
        t = crossing(extra, k)
        return float(t[0]) if self._rows is None else with_index(t, self._rows, "threshold")

    def regions(self, outcome: Hashable = None) -> pd.DataFrame:
        """Find the interval of probabilities in which each action is best, for two outcomes.

        Parameters
        ----------
        outcome : label, optional
            The outcome whose probability is meant. With outcomes 0 and 1 it defaults to 1.

        Returns
        -------
        DataFrame of shape (A, 3)
            A row per action, with the interval's ends ``low`` and ``high``. An action that is never best
            has ``chosen`` false and no interval. A shared end belongs to the action listed first.

        Examples
        --------
        >>> loss = LossMatrix(by_action={"accept": {0: 0, 1: 5}, "refer": 0.5, "reject": {0: 1, 1: 0}})
        >>> loss.regions()
                low  high  chosen
        action...
        accept  0.0   0.1    True
        refer   0.1   0.5    True
        reject  0.5   1.0    True
        """
        k = which_outcome(outcome, self.outcomes)
        losses = self.to_frame().to_numpy()
        extra = losses[:, :, None] - losses[:, None, :]  # of each action over each rival
        t = crossing(extra, k)
        low = t.max(axis=1, where=extra[k] < extra[1 - k], initial=0)
        high = t.min(axis=1, where=extra[k] > extra[1 - k], initial=1)
        middle = (low.clip(0, 1) + high.clip(0, 1)) / 2
        chosen = self.decide(middle, outcome=outcome) == label_array(self.actions)
        table = pd.DataFrame({"low": low, "high": high}, index=pd.Index(self.actions, name="action"))
        table.loc[~chosen] = np.nan
        return table.assign(chosen=chosen)

    def expected_loss(
        self, proba: ArrayLike, *, outcome: Hashable = None, classes: Labels | None = None
    ) -> Any:
        r"""Compute :math:`R(a \mid p) = \sum_y p_y L(y, a)` for every case and action.

        Parameters
        ----------
        proba, outcome, classes
            As for :meth:`decide`.

        Returns
        -------
        DataFrame or array of shape (n, A)
            A DataFrame if `proba` is a pandas object. The columns are in the order of `actions`.

        Examples
        --------
        >>> LossMatrix.binary(fp=1, fn=5).expected_loss([0.1, 0.5])
        array([[0.5, 0.9],
               [2.5, 0.5]])
        """
        p, rows = read_proba(proba, self.outcomes, outcome, classes), rows_of({"proba": proba})
        risk = expected_losses(self.to_array(rows), p)
        if isinstance(rows, pd.Index):
            return pd.DataFrame(risk, index=rows, columns=pd.Index(self.actions, name="action"), copy=False)
        return risk if np.ndim(proba) else risk[0]

    def decide(
        self,
        proba: ArrayLike,
        *,
        outcome: Hashable = None,
        classes: Labels | None = None,
        capacity: Mapping[Any, int] | None = None,
    ) -> Any:
        r"""Apply the Bayes rule: choose :math:`\arg\min_a R(a \mid p)` for each case.

        Parameters
        ----------
        proba : DataFrame or array of shape (n, K), or vector of shape (n,)
            A DataFrame has a column per outcome, as from :func:`probabilities`.
        outcome : label, optional
            The outcome that a vector refers to. With outcomes 0 and 1 it defaults to 1.
        classes : sequence of labels, optional
            The columns of a 2-D array, unless the outcomes are 0, ..., K - 1.
        capacity : mapping, optional
            ``{action: most cases}`` for one action. It goes to the cases that gain most from it over their
            next best action, and to the earlier of two that gain the same.

        Returns
        -------
        Series or array of shape (n,)
            The actions: a Series if `proba` is a pandas object. A single number gives a single action.

        Examples
        --------
        >>> loss = LossMatrix.binary(fp=1, fn=4)
        >>> loss.decide([0.2, 0.3, 0.9])
        array([0, 1, 1])
        >>> loss.decide([0.2, 0.3, 0.9], capacity={1: 1})
        array([0, 0, 1])
        """
        actions = self._decide(proba, rows_of({"proba": proba}), outcome, classes, capacity)
        return actions if np.ndim(proba) else actions.tolist()[0]

    def realized_loss(self, y: ArrayLike, actions: ArrayLike) -> Any:
        """Look up the loss :math:`L(y_i, a_i)` that each case incurred.

        Parameters
        ----------
        y, actions : vectors of shape (n,)
            What happened, and what was done. Two Series must have the same index.

        Returns
        -------
        Series or array of shape (n,)
            A Series if either argument is one.

        Examples
        --------
        >>> LossMatrix.binary(fp=1, fn=5).realized_loss([0, 1, 1], [1, 1, 0])
        array([1., 0., 5.])
        """
        codes = encode(y, self.outcomes, "y"), encode(actions, self.actions, "actions", "matrix's actions")
        rows = rows_of({"y": y, "actions": actions})
        return with_index(losses_of(self.to_array(rows), *codes), rows, "loss")

    def scorer(self) -> Callable[..., float]:
        """Make a scikit-learn scorer: minus the mean loss of the Bayes rule applied to ``predict_proba``.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> from sklearn.model_selection import cross_val_score
        >>> scoring = LossMatrix.binary(fp=1, fn=5).scorer()
        >>> cross_val_score(DummyClassifier(), [[0]] * 8, [0, 0, 0, 1] * 2, cv=2, scoring=scoring)
        array([-0.75, -0.75])
        """
        self._refuse_arrays()
        return _Scorer(self)

    def check_follows_rows(self, X: Any) -> None:
        """Raise a ``ValueError`` unless any losses per case can follow the rows of `X` through a shuffle."""
        self._refuse_arrays()
        if self.per_case:
            if not (isinstance(X, pd.Series | pd.DataFrame) and X.index.is_unique):
                raise ValueError(
                    "Losses per case are looked up by index label, so X must be a DataFrame with a unique "
                    "index, taken from the same table as the losses."
                )
            self._find(X.index)

    def to_frame(self) -> pd.DataFrame:
        """Return the losses as a DataFrame with a row per outcome and a column per action."""
        if self.per_case:
            raise ValueError(
                "These losses differ by case, so no single table or set of regions describes them. "
                "Make a LossMatrix for one case, or use expected_loss() or decide()."
            )
        return self._label(self._losses[:, :, 0].copy())

    def to_array(self, rows: Rows) -> Floats:
        """Return the losses of some cases, with shape (K, A, n), or (K, A, 1) if all cases share them.

        Parameters
        ----------
        rows : Index or range
            The cases' index labels, or ``range(n)`` if they have none.
        """
        if isinstance(self._rows, range) and len(rows) != len(self._rows):
            raise ValueError(
                f"The losses are for {len(self._rows)} cases, but {len(rows)} were given. "
                "To use some of the cases, give the losses as Series, which are looked up by index."
            )
        losses = self._losses[:, :, self._find(rows) if isinstance(self._rows, pd.Index) else slice(None)]
        losses.flags.writeable = False
        return losses

    def _decide(
        self,
        proba: ArrayLike,
        rows: Rows,
        outcome: Hashable = None,
        classes: Labels | None = None,
        capacity: Mapping[Any, int] | None = None,
    ) -> Any:
        """Decide for cases whose index labels may have come with the outcomes, not the probabilities."""
        p, losses = read_proba(proba, self.outcomes, outcome, classes), self.to_array(rows)
        given = which_outcome(outcome, self.outcomes) if np.ndim(proba) < 2 else None
        if capacity is None:
            best = best_actions(losses, p, given)
        else:
            best = best_actions_within(losses, p, given, *self._read_capacity(capacity))
        return with_index(label_array(self.actions)[best], rows, "action")

    def _find(self, rows: Rows) -> Any:
        """Locate cases among the index labels of the losses."""
        own: pd.Index = self._rows
        if not isinstance(rows, pd.Index):
            raise ValueError(
                "These losses are looked up by index label, but the cases have none. Pass pandas objects, "
                "such as probabilities(model, X) for a DataFrame X, or give the losses as arrays."
            )
        if rows.equals(own):
            return slice(None)
        found = own.get_indexer(rows)
        if (found < 0).any():
            raise ValueError(
                f"There are no losses for the cases labelled {show(rows[found < 0])}. "
                "Make the losses from a table that includes these cases, and keep its index."
            )
        return found

    def _refuse_arrays(self) -> None:
        if isinstance(self._rows, range):
            raise ValueError(
                "Losses per case given as arrays cannot follow their rows through a shuffle or a split. "
                "Give them as Series with the index of X."
            )

    def _read_capacity(self, capacity: Mapping[Any, int]) -> tuple[int, int]:
        if not isinstance(capacity, Mapping) or len(capacity) != 1:
            raise ValueError(f"capacity caps exactly one action, as in {{{show(self.actions[-1:])}: 500}}.")
        [(action, places)] = capacity.items()
        if (
            not (isinstance(places, Integral) or (isinstance(places, float) and places % 1 == 0))
            or places < 0
        ):
            raise ValueError(f"A capacity is a whole number of cases, 0 or more, not {places!r}.")
        return int(encode([action], self.actions, "capacity", "actions")[0]), int(places)

    def _label(self, cells: Any) -> pd.DataFrame:
        return pd.DataFrame(
            cells, pd.Index(self.outcomes, name="outcome"), pd.Index(self.actions, name="action")
        )

    def _display(self) -> pd.DataFrame:
        def text(x: Floats) -> str:
            return f"{x[0]:,.10g}" if x.min() == x.max() else f"{x.min():,.6g} to {x.max():,.6g} by case"

        return self._label([[text(cell) for cell in row] for row in self._losses])

    def __repr__(self) -> str:
        return self._display().to_string()

    def _repr_html_(self) -> str:
        return self._display().to_html(escape=True, border=0)

    def __sklearn_clone__(self) -> Self:
        return self  # nothing changes a loss matrix, so the folds of a search can share one


class _Scorer:
    """Minus the mean loss. It tells scikit-learn that it takes weights, or they would reach only ``fit``."""

    def __init__(self, loss: LossMatrix) -> None:
        self.loss = loss

    def __call__(self, estimator: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        self.loss.check_follows_rows(X)
        rows = rows_of({"X": X, "y": y} | ({} if sample_weight is None else {"sample_weight": sample_weight}))
        losses = self.loss.realized_loss(y, self.loss._decide(probabilities(estimator, X), rows))
        return 0.0 - float(np.average(losses, weights=read_weights(sample_weight)))

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner="LossMatrix.scorer")
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:  # a search with several scorers asks this of each
        return True

    def __repr__(self) -> str:
        return "LossMatrix.scorer()"


def require_loss_matrix(loss: Any) -> None:
    """Refuse losses that do not say which way round they are."""
    if not isinstance(loss, LossMatrix):
        raise TypeError(
            f"loss must be a LossMatrix, not {type(loss).__name__}: use LossMatrix(by_action=...)."
        )
