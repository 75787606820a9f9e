import math


def absolute(x):
    return math.sqrt(x * x)
