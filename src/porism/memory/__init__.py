"""The maths memory in an Obsidian vault. `porism.memory.vault.Vault` is the front door."""
