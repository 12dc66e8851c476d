"""The menu: the console's own pages, and those that features declare."""

from recado_core.console_pages import ConsolePage
from recado_core.feature import features


def declared() -> dict[str, ConsolePage]:
    return {page.name: page for feature in features() for page in feature.pages}


def groups() -> dict[str, dict[str, str]]:
    """Give the menu: under each heading, the paths by their titles."""

    def own(*titles: str) -> dict[str, str]:
        return {title: f"/{title.lower()}" for title in titles}

    def of_features(*, setup: bool) -> dict[str, str]:
        return {one.title: f"/{one.name}" for one in declared().values() if one.is_setup == setup}

    return {
        "Now": {"Overview": "/"} | own("Chat", "Approvals", "Browser"),
        "Household": own("Schedules") | of_features(setup=False) | own("Memory", "Workspace"),
        "History": own("Traces", "Undo", "Audit"),
        "Set-up": own("People") | of_features(setup=True) | own("Editor", "Backups"),
    }
