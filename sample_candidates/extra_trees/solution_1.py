"""Fault: Gini from raw counts."""

from forest import Forest


class ExtraTreesClassifier(Forest):
    def gini(self, counts):
        return 1 - (counts**2).sum(axis=-1)
