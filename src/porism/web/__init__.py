"""The local web app: pages and routes over the same functions that the commands call."""
