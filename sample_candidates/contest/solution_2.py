from itertools import accumulate

input()
numbers = map(int, input().split())
print(max(accumulate(numbers, lambda ending_here, number: max(number, ending_here + number))))
