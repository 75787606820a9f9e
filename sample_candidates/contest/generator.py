def generate(rng, size):
    n = round(100_000**size)
    top = rng.choice([3, 100, 10**9])
    return f"{n}\n{' '.join(str(rng.randint(-top, top)) for _ in range(n))}\n"
