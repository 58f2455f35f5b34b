"""The DeepSeek Harness plugin. The shim in dsh shows what `bridge`, one process a session, tells it to."""
