# Each entry is a sketch, a reference that is written another way, and the domain of each argument.
celsius:
  domains: [c=-100..100]
  sketch: |
    def f(c):
        return c * ?? // ?? + ??
  reference: |
    def f(c):
        return (c * 18 + 320) // 10
leap_year:
  domains: [year=1..2000]
  options: [--range=0..400]
  sketch: |
    def f(year):
        return year % 4 == 0 and (year % ?? != 0 or year % ?? == 0)
  reference: |
    import calendar
    def f(year):
        return calendar.isleap(year)
tariff:
  domains: [units=0..200]
  sketch: |
    def f(units):
        if units ??{<,<=} ??:
            return ?? * units
        return ?? * units + ??
  reference: |
    def f(units):
        return 2 * units + 3 * max(0, units - 9) + (units > 9)
clamp:
  domains: [x=-100..100]
  sketch: |
    def f(x):
        return min(max(x + ??, ??), ??)
  reference: |
    def f(x):
        return sorted([-20, x - 7, 31])[1]
quadratic:
  domains: [x=-10..10, y=-10..10]
  sketch: |
    def f(x, y):
        return ?? * x * x + ?? * x * y + ?? * y * y + ?? * x + ?? * y + ??
  reference: |
    def f(x, y):
        return x * (17 * x - 23 * y - 31) + y * (29 * y + 11) - 19
round_up:
  domains: [n=-200..200]
  sketch: |
    def f(n):
        return (n + ??) // ?? * ??
  reference: |
    def f(n):
        return n + -n % 12
exclusive_or:
  domains: ["a=False,True", "b=False,True"]
  sketch: |
    def f(a, b):
        return ((a ??{and,or} b) ??{==,!=} ??b) ??{and,or} not (a ??{and,or} b)
  reference: |
    def f(a, b):
        return a != b
sum_of_squares:
  domains: [n=0..60]
  sketch: |
    def f(n):
        total = ??
        for i in range(??, n + ??):
            total ??{+=,-=,*=} i * i
        return total
  reference: |
    def f(n):
        return n * (n + 1) * (2 * n + 1) // 6
digit_sum:
  domains: [n=0..1999]
  sketch: |
    def f(n):
        total = 0
        while n > 0:
            total += n % ??
            n //= ??
        return total
  reference: |
    def f(n):
        return sum(map(int, str(n)))
collatz:
  domains: [n=1..60]
  sketch: |
    def f(n):
        steps = 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else ?? * n + ??
            steps += 1
        return steps
  reference: |
    def f(n):
        return 0 if n == 1 else 1 + f(n + n + n + 1 if n & 1 else n >> 1)
pell:
  domains: [n=0..14]
  sketch: |
    def f(n):
        return n if n < 2 else ?? * f(n - 1) + ?? * f(n - 2)
  reference: |
    def f(n):
        return round(((1 + 2**0.5) ** n - (1 - 2**0.5) ** n) / 8**0.5)
integer_root:
  domains: [n=0..500]
  sketch: |
    def f(n):
        low, high = 0, n + ??
        while high - low > 1:
            middle = (low + high) // 2
            if middle * middle ??{<,<=,>,>=} n:
                low = middle
            else:
                high = middle
        return low + ??
  reference: |
    from math import isqrt
    def f(n):
        return isqrt(n)
greeting:
  domains: ["name=ada,Bo,'',lin yu"]
  sketch: |
    def f(name):
        return ??{"Hi","Hello","Hey"} + ??{" ",", ",": "} + (name.title() if ??b else name) + ??{"!","?","."}
  reference: |
    def f(name):
        return f"Hello, {name.title()}!"
caesar:
  domains: ["text=a,m,n,z,hello,quartz,''"]
  options: [--range=0..127]
  sketch: |
    def f(text):
        return "".join(chr((ord(c) + ??) % 26 + ??) for c in text)
  reference: |
    import codecs
    def f(text):
        return codecs.encode(text, "rot13")
ellipsis:
  domains: ["text='',abc,abcdefg,abcdefgh,abcdefghi,abcdefghijklmnop"]
  sketch: |
    def f(text):
        return text if len(text) <= ?? else text[:??] + "." * ??
  reference: |
    def f(text):
        return f"{text:.5}..." if text[8:] else text
every_other:
  domains: ["items=[],[1],[1,2],[1,2,3,4,5],[9,8,7,6,5,4,3,2]"]
  sketch: |
    def f(items):
        items.sort(reverse=??b)
        return [item * ?? for item in items[??::??]]
  reference: |
    def f(items):
        return [3 * item for at, item in enumerate(sorted(items)[::-1]) if at % 2]
lowest_bit:
  domains: [x=0..1023]
  sketch: |
    def f(x):
        return x ??{&,|,^} (??{-,~,+} x + ??)
  reference: |
    def f(x):
        return next((1 << at for at in range(10) if x >> at & 1), 0)
gray_code:
  domains: [x=0..1023]
  sketch: |
    def f(x):
        return x ??{&,|,^} (x ??{<<,>>} ??)
  reference: |
    def f(x):
        return sum((x >> at & 1 != x >> at + 1 & 1) << at for at in range(10))
bit_count:
  domains: [x=0..255]
  options: [--range=0..255]
  sketch: |
    def f(x):
        x -= x >> 1 & ??
        x = (x & 51) + (x >> 2 & ??)
        return x + (x >> ??{1,2,4}) & 15
  reference: |
    def f(x):
        return bin(x).count("1")
checksum:
  domains: ["text='',a,b,ab,hello,checksum,zzzzzzzzzzzz,quick,brown,foxes,jumped,over,lazy,dogs"]
  sketch: |
    SEED = ??
    def f(text):
        value = SEED
        for c in text:
            value = (value * ?? + ord(c)) % (1 << ??)
        return value
  reference: |
    from functools import reduce
    def f(text):
        return reduce(lambda value, c: (value << 5) - value + ord(c), text, 7) & 0xFFFF
