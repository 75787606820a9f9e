n = int(input())
a = list(map(int, input().split()))
print(max(sum(a[start:stop]) for start in range(n) for stop in range(start + 1, n + 1)))
