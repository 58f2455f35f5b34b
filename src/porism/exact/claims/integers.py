"""Primes and divisors, within limits that keep every answer certain and quick."""

from collections import Counter
from math import prod

from porism.exact.claims.surds import TooLarge

_BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
# Below this, passing the Miller-Rabin test to those bases proves primality (Sorenson and Webster).
_CERTAIN_BELOW = 3_317_044_064_679_887_385_961_981
_TRIAL_LIMIT = 1_000_000


def is_prime(n: int) -> bool:
    if n < 2 or any(n % base == 0 for base in _BASES):
        return n in _BASES
    if n.bit_length() > 2000:
        raise TooLarge
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    for base in _BASES:
        x = pow(base, (n - 1) >> twos, n)
        if x != 1 and all(pow(x, 1 << step, n) != n - 1 for step in range(twos)):
            return False
    if n >= _CERTAIN_BELOW:
        raise TooLarge
    return True


def factors(n: int) -> Counter[int]:
    """The prime factors of a positive integer, with their exponents."""
    if n.bit_length() > 2000:
        raise TooLarge
    found: Counter[int] = Counter()
    trial = 2
    while trial * trial <= n:
        if trial > _TRIAL_LIMIT:
            if not is_prime(n):
                raise TooLarge
            break
        while n % trial == 0:
            found[trial] += 1
            n //= trial
        trial += 1 if trial == 2 else 2
    if n > 1:
        found[n] += 1
    return found


def divisors(n: int) -> list[int]:
    if divisor_count(n) > 100_000:
        raise TooLarge
    found = [1]
    for prime, exponent in factors(n).items():
        found = [divisor * prime**power for divisor in found for power in range(exponent + 1)]
    return sorted(found)


def divisor_count(n: int) -> int:
    return prod(exponent + 1 for exponent in factors(n).values())


def divisor_sum(n: int) -> int:
    return prod((prime ** (exponent + 1) - 1) // (prime - 1) for prime, exponent in factors(n).items())


def totient(n: int) -> int:
    return prod(prime ** (exponent - 1) * (prime - 1) for prime, exponent in factors(n).items())


def digit_sum(n: int) -> int:
    total = 0
    while n:
        n, block = divmod(n, 10**100)
        total += sum(map(int, str(block)))
    return total
