"""One module a command group. Each has `register(app)`, and imports the rest of Porism inside its commands,
so that `porism --help` stays quick."""
