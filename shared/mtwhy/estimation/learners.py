"""Boosted trees, small networks and SVR: fitted by scikit-learn, kept and applied as plain arrays."""

import warnings
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mtwhy.arrays import Bools, Floats, Floats16, Floats32, Ids
from mtwhy.kernel import kernel_with
from mtwhy.text.ragged import offsets_of

Rows = Floats16 | Floats32 | Floats

_ROWS_AT_ONCE = 500
_BLOCK = 64
_FURTHEST = 6
_STANDARD_ROWS = 30_000


@dataclass(frozen=True, eq=False)
class Trees:
    features: int
    start: float
    roots: Ids
    branches: Ids
    """For each node: its feature, or -1 at a leaf; the next node up to its threshold; and that above."""
    values: Floats
    """A node's threshold, or a leaf's value."""

    def __post_init__(self) -> None:
        nodes = len(self.values)
        kinds: tuple[object, ...] = (
            self.roots.dtype,
            self.roots.ndim,
            self.branches.dtype,
            self.branches.shape,
            self.values.dtype,
            self.values.ndim,
        )
        if kinds != (np.int32, 1, np.int32, (nodes, 3), np.float64, 1):
            raise ValueError("the trees' arrays do not match")
        inner = np.flatnonzero(self.branches[:, 0] >= 0)
        feature, children = self.branches[inner, 0], self.branches[inner, 1:]
        if (
            ((children <= inner[:, None]) | (children >= nodes)).any()
            or (feature >= self.features).any()
            or ((self.roots < 0) | (self.roots >= nodes)).any()
        ):
            raise ValueError("a branch of a tree leads nowhere")

    @classmethod
    def fit(cls, rows: Rows, targets: Floats | Bools, **settings: Any) -> "Trees":
        """Trees that are fitted to true and false predict the log odds of true."""
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        learner = HistGradientBoostingClassifier if targets.dtype == bool else HistGradientBoostingRegressor
        # OpenMP's limit belongs to a thread, and a job's own was set before this library was loaded.
        with threadpool_limits(1, "openmp"):
            fitted = learner(early_stopping=False, random_state=0, **settings).fit(
                rows.astype(np.float32), targets
            )
        # No public attribute has the trees; a test holds these to the library's own predictions.
        trees = [predictor.nodes for [predictor] in fitted._predictors]
        roots, nodes = offsets_of([len(tree) for tree in trees]), np.concatenate(trees)
        first, leaf = np.repeat(roots[:-1], np.diff(roots)), nodes["is_leaf"] > 0
        branches = np.column_stack(
            [np.where(leaf, -1, nodes["feature_idx"]), first + nodes["left"], first + nodes["right"]]
        )
        values = np.where(leaf, nodes["value"], nodes["num_threshold"])
        return cls(
            rows.shape[1],
            fitted._baseline_prediction.item(),
            roots[:-1].astype(np.int32),
            branches.astype(np.int32),
            values,
        )

    def predict(self, rows: Rows) -> Floats:
        if rows.shape[1] != self.features:
            raise ValueError(f"the trees take {self.features} features")
        return self.start + _descend(
            np.ascontiguousarray(rows, np.float32), self.roots, self.branches, self.values
        )


@dataclass(frozen=True, eq=False)
class Svr:
    """With an RBF kernel, on standardised features."""

    centre: Floats
    scale: Floats
    gamma: float
    vectors: Floats32
    weights: Floats
    intercept: float

    def __post_init__(self) -> None:
        features, vectors = self.centre.size, self.weights.size
        shapes = self.centre.shape, self.scale.shape, self.vectors.shape, self.weights.shape
        if shapes != ((features,), (features,), (vectors, features), (vectors,)):
            raise ValueError("the SVR's arrays do not match")

    @classmethod
    def fit(cls, rows: Rows, targets: Floats, cost: float, gamma: float, epsilon: float) -> "Svr":
        from sklearn.svm import SVR

        centre, scale = _standards(rows)
        fitted = SVR(C=cost, gamma=gamma, epsilon=epsilon, cache_size=60).fit(
            (rows - centre) / scale, targets
        )
        return cls(
            centre,
            scale,
            gamma,
            fitted.support_vectors_.astype(np.float32),
            fitted.dual_coef_[0],
            float(fitted.intercept_[0]),
        )

    def predict(self, rows: Rows) -> Floats:
        scaled = ((rows - self.centre) / self.scale).astype(np.float32)
        squares, parts = (self.vectors**2).sum(1), [np.zeros(0)]
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            part = scaled[at : at + _ROWS_AT_ONCE]
            distances = (part**2).sum(1)[:, None] - 2 * part @ self.vectors.T + squares
            parts.append(np.exp(-self.gamma * distances) @ self.weights)
        return np.concatenate(parts) + self.intercept


@dataclass(frozen=True, eq=False)
class Network:
    """Layers with rectifiers between them, on standardised features. With one layer it is a linear model."""

    centre: Floats
    scale: Floats
    weights: list[Floats]
    biases: list[Floats]

    def __post_init__(self) -> None:
        sizes = [self.centre.size, *(biases.size for biases in self.biases)]
        if (
            not self.centre.shape == self.scale.shape == (sizes[0],)
            or [weights.shape for weights in self.weights] != list(pairwise(sizes))
            or sizes[-1] != 1
        ):
            raise ValueError("the network's layers do not match")

    @classmethod
    def fit(cls, rows: Rows, targets: Floats, hidden: int, seed: int = 0) -> "Network":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import Ridge
        from sklearn.neural_network import MLPRegressor

        centre, scale = _standards(rows)
        scaled = _standardised(rows, centre, scale)
        if not hidden:
            linear = Ridge(100).fit(scaled, targets)
            return cls(
                centre, scale, [linear.coef_[:, None].astype(float)], [np.array([linear.intercept_], float)]
            )
        warnings.filterwarnings("ignore", category=ConvergenceWarning)  # stopping early is the regularisation
        settings = {
            "max_iter": 8,
            "batch_size": min(256, len(rows)),
            "learning_rate_init": 0.001,
            "alpha": 0.01,
        }
        fitted = MLPRegressor(hidden_layer_sizes=(hidden,), random_state=seed, **settings).fit(
            scaled, targets.astype(scaled.dtype)
        )
        return cls(
            centre,
            scale,
            *([layer.astype(float) for layer in part] for part in (fitted.coefs_, fitted.intercepts_)),
        )

    def predict(self, rows: Rows) -> Floats:
        values = _standardised(rows, self.centre, self.scale)
        for number, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = (np.maximum(values, 0) if number else values) @ weights.astype(values.dtype)
            values += biases
        return np.asarray(values[:, 0], float)


def _standardised(rows: Rows, centre: Floats, scale: Floats) -> Any:
    """With one copy of the rows, no more precise than it needs to be."""
    values = rows.astype(np.promote_types(rows.dtype, np.float32))
    values -= centre.astype(values.dtype)
    values /= scale.astype(values.dtype)
    return np.clip(values, -_FURTHEST, _FURTHEST, out=values)


def _standards(rows: Rows) -> tuple[Floats, Floats]:
    some = rows[:: 1 + len(rows) // _STANDARD_ROWS]
    spread = some.std(0, dtype=float)
    return some.mean(0, dtype=float), np.where(spread > 1e-6, spread, 1.0)


@kernel_with(allocates=True)
def _descend(rows: Floats32, roots: Ids, branches: Ids, values: Floats) -> Floats:
    """A block of rows goes down a tree level by level, so that no row waits for its own last step."""
    sums, nodes = np.zeros(len(rows)), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        for root in roots:
            nodes[:], deepest = root, branches[root, 0]
            while deepest >= 0:
                deepest = -1
                for row in range(len(block)):
                    node, feature = nodes[row], branches[nodes[row], 0]
                    above = block[row, np.uint32(max(feature, 0))] > values[node]
                    following = np.uint32(branches[node, np.uint32(1 + above)])
                    nodes[row] = following if feature >= 0 else node
                    deepest = max(deepest, branches[nodes[row], 0])
            for row in range(len(block)):
                sums[first + row] += values[nodes[row]]
    return sums


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The mean of some learners."""

    trees: list[Trees]
    networks: list[Network]
    machines: list[Svr]

    @classmethod
    def join(cls, parts: "list[Ensemble]") -> "Ensemble":
        return cls(
            *(
                [learner for part in parts for learner in getattr(part, kind)]
                for kind in ("trees", "networks", "machines")
            )
        )

    def standardised(self, rows: Rows) -> Floats:
        """Expresses features in standard deviations from their mean in training."""
        scaled: list[Network | Svr] = [*self.networks, *self.machines]
        return np.asarray(_standardised(rows, scaled[0].centre, scaled[0].scale))

    def predict(self, rows: Rows) -> Floats:
        learners: list[Trees | Network | Svr] = [*self.trees, *self.networks, *self.machines]
        return np.asarray(np.clip(np.mean([learner.predict(rows) for learner in learners], axis=0), 0, 1))
