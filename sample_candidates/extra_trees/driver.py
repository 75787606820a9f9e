"""Invariants and measurements that any correct Extra-Trees classifier meets, whatever it draws.

It works on any module with `ExtraTreesClassifier(n_estimators=50, max_features="sqrt", seed=0)`, whose
objects have `fit`, `predict` and `predict_proba`.
"""

import numpy as np
from sklearn.datasets import load_breast_cancer, make_blobs
from sklearn.model_selection import train_test_split

CANCER = train_test_split(*load_breast_cancer(return_X_y=True), train_size=200, random_state=0)
THREE_CLASSES = train_test_split(
    *make_blobs(1060, n_features=6, centers=3, cluster_std=3, random_state=3), train_size=60, random_state=0
)
POINTS, GROUPS = make_blobs(200, n_features=4, centers=2, cluster_std=0.5, random_state=0)
NAMES = np.array(["ash", "oak"])[GROUPS]
LINE = np.array([[0.0], [1.0]])


def fitted(candidate, X, y, n_estimators=50, max_features="sqrt", seed=None):
    """Each --seed tries other forests on the same data."""
    seed = int(np.random.randint(2**31)) if seed is None else seed
    model = candidate.ExtraTreesClassifier(n_estimators=n_estimators, max_features=max_features, seed=seed)
    model.fit(X, y)
    return model


def accuracy(candidate, X_train, X_test, y_train, y_test):
    predicted = np.asarray(fitted(candidate, X_train, y_train).predict(X_test))
    assert predicted.shape == y_test.shape, f"{len(predicted)} predictions for {len(y_test)} rows"
    return round(float(np.mean(predicted == y_test)), 3)


# These three look at internals. A module that is not built like forest.py passes them unasked.


def has_internals(candidate):
    return all(hasattr(candidate.ExtraTreesClassifier, it) for it in ("gini", "draw_splits", "tree_proba"))


def probe_gini(candidate):
    if has_internals(candidate):
        gini = candidate.ExtraTreesClassifier().gini(np.array([3, 1]))
        assert np.isclose(gini, 0.375), f"the Gini impurity of the counts [3, 1] is {gini}, not 0.375"


def probe_distinct_features(candidate):
    if has_internals(candidate):
        model = fitted(candidate, POINTS, GROUPS, n_estimators=1, max_features=4)
        rng = np.random.default_rng()
        for _ in range(50):
            features = model.draw_splits(POINTS, rng)[0].tolist()
            assert len(set(features)) == len(features), f"one node drew a feature twice: {features}"


def probe_best_split(candidate):
    if has_internals(candidate):
        X = np.column_stack([np.random.default_rng(0).random(20), GROUPS[:20]])
        trees = fitted(candidate, X, GROUPS[:20], n_estimators=10, max_features=2).trees
        assert all(tree.feature == 1 for tree in trees), "a root kept a split on noise over a perfect split"


# The rest use only `fit`, `predict` and `predict_proba`.


def probe_threshold_side(candidate):
    predicted = fitted(candidate, LINE, np.array([0, 1])).predict(np.array([[-1.0], [2.0]]))
    assert list(predicted) != [1, 0], "rows get the label from the other side of the threshold"


def probe_trees_differ(candidate):
    """Each tree cuts at its own point between 0 and 1, so a row half-way must divide the vote."""
    proba = fitted(candidate, LINE, np.array([0, 1])).predict_proba(np.array([[0.5]]))
    assert np.mean(proba, axis=0).min() > 0, "all 50 trees vote alike, as if they had one seed"


def probe_seed_repeats(candidate):
    first, again = (
        fitted(candidate, POINTS, GROUPS, 5, seed=7).predict_proba(POINTS * 0.5) for _ in range(2)
    )
    assert np.array_equal(first, again), "the same seed gave two different forests"


def probe_string_labels(candidate):
    """Fully grown trees recall their training rows, so this array is the same for every correct forest."""
    return np.asarray(fitted(candidate, POINTS, NAMES).predict(POINTS)).astype(str)


def probe_constant_column(candidate):
    X = np.column_stack([np.ones(len(POINTS)), POINTS])
    return np.asarray(fitted(candidate, X, GROUPS).predict_proba(X), dtype=float)


def probe_three_classes(candidate):
    return accuracy(candidate, *THREE_CLASSES)


def probe_breast_cancer(candidate):
    return accuracy(candidate, *CANCER)


probe_three_classes.atol = probe_breast_cancer.atol = 0.03
