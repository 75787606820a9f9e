"""Fault: features drawn with replacement."""

import numpy as np
from forest import Forest


class ExtraTreesClassifier(Forest):
    def draw_splits(self, X, rng):
        low, high = X.min(axis=0), X.max(axis=0)
        varying = np.flatnonzero(low < high)
        features = rng.choice(varying, min(self.n_drawn, len(varying)), replace=True)
        return features, rng.uniform(low[features], high[features])
