"""Statements that between them use each kind of proof step, and a way to decide them within the test's process."""

from functools import cache

from porism.exact.claims.domains import variants
from porism.exact.kernel.outcomes import check
from porism.exact.reading.topics.statement import read_statement
from porism.exact.search.verdicts import settlement

WITH_LEAN = [
    "For all positive reals a, b, c, a/(b+c)+b/(a+c)+c/(a+b) >= 3/2.",
    r"For all positive reals a, b, c, (a+b+c)/3 >= \sqrt[3]{abc}.",
    "For all real x and y, |x+y| <= |x|+|y|.",
    "For all nonnegative reals a, b, c, a(a-b)(a-c)+b(b-a)(b-c)+c(c-a)(c-b) >= 0.",
    "For all complex z, if z^2 = -1 then (z+i)(z-i) = 0.",
    r"\sqrt{8} + \lceil \sqrt{27} \rceil > 8.8",
    r"Prove that $\sqrt{2}$ is irrational.",
    "Prove that 30 divides n^5 - n for every integer n.",
    "For all positive integers n, 9 divides 4^n+15n-1.",
    "If p > 3 is a prime, then 24 divides p^2-1.",
    "For all integers a, b, c, if a divides b and b divides c, then a divides c.",
    "For every positive integer n, gcd(21n+4, 14n+3) = 1.",
    r"For all positive integers n, $\sum_{k=1}^n k \cdot k! = (n+1)!-1$.",
    "For all integers n ≥ 5, 2^n > n^2.",
    r"已知数列 $\{a_n\}$ 满足 $a_1=1$，$a_{n+1}=2a_n+1$，求证：$a_n=2^n-1$。",
    "Find all real x such that |x-3| = 2x.",
    r"If $\log_3(x+6) + \log_3 x = 3$, find $x$. Show that it is 3.",
    r"For all reals x, y, $\lfloor x \rfloor + \lfloor y \rfloor \le \lfloor x+y \rfloor$.",
    "For every real x there exists a real y such that y > x.",
    "Find the least positive integer n such that 7n ≡ 3 (mod 10).",
    "How many integers n satisfy (n-2)(n+5) < 0?",
    "Find the sum of all real x such that x^2-5x+6 = 0.",
    "Let x and y be positive integers with xy = 5. Find x+y.",
    "What is the remainder when 1999^{2000} is divided by 5?",
    "For all real x and y, if x >= y and y >= x then x = y.",
    "For all real x, if x > 2 then x < 0 or 2x > 3.",
    r"Let x be real with $\lfloor x \rfloor + x = 13/3$. Find $x$. Show that it is 7/3.",
    "Find the greatest value of gcd(n+3, 2n+13) over positive integers n. Show that it is 7.",
    "For all real x and y, if (x > 0 if and only if y > 0) and x > 1 then y > -1.",
    "For every prime p, p^2 >= 4.",
    "For all integers n and positive integers m, n mod m < m + 1.",
    r"For all real x, if x > 4 then \sqrt{x} > 2.",
    "For all integers n, if n is even then 4 divides n^2 and n^2 is a perfect square.",
    "For all integers n, n(n+1)/2 is an integer.",
    "Let a and b be real numbers such that ax + b = 2x + 3 for all real x. Find a + b.",
    "For all real x, x^2 >= x.",
    "There is a real y such that y > x for all real x.",
]
WITHOUT_LEAN = [
    "For every positive integer n, (1+1/n)^n >= 2.",
    r"For every positive integer n, $\sum_{k=1}^n \frac{k}{2^k} < 2$.",
    "Let n be a positive integer with n! = 5040. Find n. Show that it is 7.",
    "For all positive reals a, b, c, a/b+b/c+c/a >= 3.",
    r"For all positive integers n, $\sum_{k=0}^n \binom{n}{k} = 2^n$.",
    r"For all positive integers n and k with k <= n, \binom{n}{k} = \binom{n-1}{k} + \binom{n-1}{k-1}.",
    r"Let n be a positive integer with $\sum_{k=1}^n k^2 = 650$. Find $n$. Show that it is 12.",
    "For all complex numbers z and w, |z+w| <= |z|+|w|.",
    "If 2^a = 9 and 3^b = 16, find ab. Show that it is 8.",
    r"Prove that $\log_2 3$ is irrational.",
    "Prove that for every integer n > 1, n^4+4 is not prime.",
    "For every prime p and every integer n, if p divides n^2 then p divides n.",
    r"For all real x, \sin x + \cos x <= \sqrt{2}.",
    r"If $\sin x = 3/5$ and $0 < x < \pi/2$, find $\cos x$. Show that it is 4/5.",
    "Find the largest integer n such that 3^n divides 20!. Show that it is 8.",
    "For all positive integers a and b, gcd(a, a+b) = gcd(a, b).",
    "For all positive integers a, b, c, if gcd(a,b) = 1 and a divides bc, then a divides c.",
    "For every integer n > 3, the remainder when n^3+1 is divided by n-1 is 2.",
    r"Let a and b be rational numbers with $a+b\sqrt{3} = (2+\sqrt{3})^3$. Find $a+b$. Show that it is 41.",
    r"Let n be a positive integer with $\sum_{k=1}^n \lfloor \sqrt{k} \rfloor = 125$. Find $n$. Show that it is 35.",
]


@cache
def settled(statement):
    """The widest reading of the statement, what the search found for it, and the proofs that the kernel checked."""
    problem = variants(read_statement(statement)[0])[0].problem
    found = settlement(problem)
    return problem, found, check(problem, found)


def steps_of(proof):
    yield proof
    for below in proof.steps:
        yield from steps_of(below)
