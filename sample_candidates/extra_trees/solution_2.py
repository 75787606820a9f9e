"""Fault: leaf probabilities shorter than the number of classes."""

import numpy as np
from forest import Forest


class ExtraTreesClassifier(Forest):
    def vote(self, leaf, proba, rows):
        proba[rows] = np.bincount(leaf.codes) / len(leaf.codes)
