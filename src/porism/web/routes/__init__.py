"""One module a page. Each has a `router`."""
