"""scikit-learn's forest, under the name that the driver uses."""

from sklearn.ensemble import ExtraTreesClassifier


def ExtraTrees(n_estimators=50, **options):
    return ExtraTreesClassifier(n_estimators=n_estimators, **options)
