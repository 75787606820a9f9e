"""Fault: prediction goes down the other side of the threshold."""

from forest import Forest


class ExtraTreesClassifier(Forest):
    def goes_left(self, node, values):
        return values > node.threshold
