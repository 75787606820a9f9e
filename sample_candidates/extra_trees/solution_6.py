"""Fault: one seed for every tree."""

import numpy as np
from forest import Forest


class ExtraTreesClassifier(Forest):
    def generators(self):
        seed = np.random.SeedSequence(self.seed)
        return [np.random.default_rng(seed) for _ in range(self.n_estimators)]
