"""Invariants and measurements that any correct Extra-Trees classifier meets, whatever it draws.

No forest is given a `random_state`, so each --seed tries other forests on the same data.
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


def accuracy(model, X_train, X_test, y_train, y_test):
    predicted = model.fit(X_train, y_train).predict(X_test)
    assert predicted.shape == y_test.shape, f"{len(predicted)} predictions for {len(y_test)} rows"
    return round(float(np.mean(predicted == y_test)), 3)


# These three look at internals, so they do not apply to scikit-learn. Their asserts judge them.


def probe_gini(candidate):
    gini = candidate.ExtraTrees().gini(np.array([3, 1]))
    assert np.isclose(gini, 0.375), f"the Gini impurity of the counts [3, 1] is {gini}, not 0.375"


def probe_distinct_features(candidate):
    model = candidate.ExtraTrees(n_estimators=1, max_features=4).fit(POINTS, GROUPS)
    rng = np.random.default_rng()
    for _ in range(50):
        features = model.draw_splits(POINTS, rng)[0].tolist()
        assert len(set(features)) == len(features), f"one node drew a feature twice: {features}"


def probe_best_split(candidate):
    X = np.column_stack([np.random.default_rng(0).random(20), GROUPS[:20]])
    trees = candidate.ExtraTrees(n_estimators=10, max_features=2).fit(X, GROUPS[:20]).trees
    assert all(tree.feature == 1 for tree in trees), "a root kept a split on noise over a perfect split"


# The rest use only `fit`, `predict` and `predict_proba`.


def probe_threshold_side(candidate):
    model = candidate.ExtraTrees().fit([[0], [1]], ["low", "high"])
    below, above = (str(model.predict([[value]])[0]) for value in (-1, 2))
    assert (below, above) != ("high", "low"), "rows get the label from the other side of the threshold"


def probe_trees_differ(candidate):
    """Each tree cuts at its own point between 0 and 1, so a row half-way must divide the vote."""
    proba = candidate.ExtraTrees().fit([[0], [1]], [0, 1]).predict_proba([[0.5]])
    assert proba.mean(axis=0).min() > 0, "all 50 trees vote alike, as if they had one seed"


def probe_string_labels(candidate):
    """Fully grown trees recall their training rows, so this array is the same for every correct forest."""
    return candidate.ExtraTrees().fit(POINTS, NAMES).predict(POINTS)


def probe_constant_column(candidate):
    X = np.column_stack([np.ones(len(POINTS)), POINTS])
    return candidate.ExtraTrees().fit(X, GROUPS).predict_proba(X)


def probe_three_classes(candidate):
    return accuracy(candidate.ExtraTrees(), *THREE_CLASSES)


def probe_breast_cancer(candidate):
    return accuracy(candidate.ExtraTrees(), *CANCER)


probe_three_classes.atol = probe_breast_cancer.atol = 0.03
probe_breast_cancer.timeout = 20
