def last_digit(n):
    return int(str(n)[-1])
