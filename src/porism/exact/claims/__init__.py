"""Terms and claims: what the reader produces, and the search and the kernel take."""
