FREE_FROM = 50


def postage(total):
    return 0 if total >= FREE_FROM else 5


def to_pay(prices):
    total = 0
    for price in prices:
        total += price
    return total + postage(total)
