"""Porism inside other programs: any MCP client, DeepSeek Harness and LoopX."""
