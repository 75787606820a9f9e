"""Extra-Trees from scratch. Each solution_N.py is this forest with some of its steps written otherwise."""

import numpy as np


class Node:
    """A leaf until it is split. `codes` holds the class number of each training row that reaches it."""

    def __init__(self, codes):
        self.codes = codes
        self.feature = self.threshold = self.left = self.right = None


class Forest:
    def __init__(self, n_estimators=50, max_features="sqrt", seed=0):
        self.n_estimators, self.max_features, self.seed = n_estimators, max_features, seed

    def fit(self, X, y):
        X = np.asarray(X, dtype=float)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.n_drawn = int(X.shape[1] ** 0.5) if self.max_features == "sqrt" else self.max_features
        self.trees = [self.grow(X, codes, rng) for rng in self.generators()]
        return self

    def generators(self):
        seeds = np.random.SeedSequence(self.seed).spawn(self.n_estimators)
        return [np.random.default_rng(seed) for seed in seeds]

    def grow(self, X, codes, rng):
        node = Node(codes)
        if len(set(codes.tolist())) == 1:
            return node
        features, thresholds = self.draw_splits(X, rng)
        if not len(features):
            return node
        goes_left = X[:, features] <= thresholds
        best = self.choose(self.weighted_gini(goes_left, codes))
        node.feature, node.threshold, left = features[best], thresholds[best], goes_left[:, best]
        node.left, node.right = self.grow(X[left], codes[left], rng), self.grow(X[~left], codes[~left], rng)
        return node

    def draw_splits(self, X, rng):
        """Distinct features that vary here, and a uniform threshold for each."""
        low, high = X.min(axis=0), X.max(axis=0)
        features = rng.permutation(np.flatnonzero(low < high))[: self.n_drawn]
        return features, low[features] + (high - low)[features] * rng.random(len(features))

    def weighted_gini(self, goes_left, codes):
        """A score for each split. `goes_left` has a row for each sample and a column for each split."""
        counts = np.array([goes_left.T, ~goes_left.T]) @ np.eye(len(self.classes_))[codes]
        return (counts.sum(axis=-1) * self.gini(counts)).sum(axis=0) / len(codes)

    def gini(self, counts):
        shares = counts / counts.sum(axis=-1, keepdims=True)
        return 1 - (shares**2).sum(axis=-1)

    def choose(self, scores):
        return scores.argmin()

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X):
        return np.mean([self.tree_proba(tree, X) for tree in self.trees], axis=0)

    def tree_proba(self, tree, X):
        X = np.asarray(X, dtype=float)
        proba = np.empty((len(X), len(self.classes_)))
        waiting = [(tree, np.arange(len(X)))]
        while waiting:
            node, rows = waiting.pop()
            if node.left is None:
                self.vote(node, proba, rows)
            elif len(rows):
                left = self.goes_left(node, X[rows, node.feature])
                waiting += [(node.left, rows[left]), (node.right, rows[~left])]
        return proba

    def goes_left(self, node, values):
        return values <= node.threshold

    def vote(self, leaf, proba, rows):
        proba[rows] = np.bincount(leaf.codes, minlength=len(self.classes_)) / len(leaf.codes)
