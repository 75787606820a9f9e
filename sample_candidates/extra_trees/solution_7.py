"""Fault: averaging over the wrong axis."""

import numpy as np
from forest import Forest


class ExtraTreesClassifier(Forest):
    def predict_proba(self, X):
        return np.mean([self.tree_proba(tree, X) for tree in self.trees], axis=1)
