"""What a host's model is told about a vault."""

from porism.assistant.results import recheck_results
from porism.memory.navigation import Section
from porism.memory.vault import Vault
from porism.tutor.study import Study


def memory_context(vault: Vault, query: str, session: str = "") -> str:
    """The map of the memory, with the learner record. `session` is the host's id for this conversation."""
    recheck_results(vault)
    record = Study(vault.root).briefing(query)
    return vault.context(query, session=session, extra=[Section("The user's learner record", record)] if record else [])
