def valid(text):
    n, *a = map(int, text.split())
    return 1 <= n == len(a) <= 100_000 and all(abs(number) <= 10**9 for number in a)
