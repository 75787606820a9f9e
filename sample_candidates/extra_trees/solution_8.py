"""Fault: a constant feature can be drawn, which makes an empty child."""

from forest import Forest


class ExtraTreesClassifier(Forest):
    def draw_splits(self, X, rng):
        features = rng.permutation(X.shape[1])[: self.n_drawn]
        low, high = X[:, features].min(axis=0), X[:, features].max(axis=0)
        return features, rng.uniform(low, high)
