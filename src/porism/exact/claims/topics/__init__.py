"""Claims of first-year courses: calculus, matrices, sets, logic, solution sets and polynomials."""
