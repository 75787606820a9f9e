def absolute(x):
    return 1 // x
