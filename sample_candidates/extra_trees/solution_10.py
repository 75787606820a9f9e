"""Correct: features are drawn by sorting random keys, and the trees' votes are summed as they come."""

import numpy as np
from forest import Forest


class ExtraTreesClassifier(Forest):
    def draw_splits(self, X, rng):
        low, high = X.min(axis=0), X.max(axis=0)
        varying = np.flatnonzero(low < high)
        features = varying[rng.random(len(varying)).argsort()[: self.n_drawn]]
        return features, rng.uniform(low[features], high[features])

    def predict_proba(self, X):
        return sum(self.tree_proba(tree, X) for tree in self.trees) / len(self.trees)
