"""Correct: the trees share one stream of random numbers, and Gini is the chance that two draws differ."""

import numpy as np
from forest import Forest


class ExtraTreesClassifier(Forest):
    def generators(self):
        return [np.random.default_rng(self.seed)] * self.n_estimators

    def gini(self, counts):
        shares = counts / counts.sum(axis=-1, keepdims=True)
        return (shares * (1 - shares)).sum(axis=-1)
