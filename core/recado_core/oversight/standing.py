"""Approvals that a person has made stand. Each is theirs alone, in one audience."""

from typing import Literal

from recado_core.storage.collection import Collection, Item, OnForget, OnLink, Scope
from recado_core.storage.records import Text, Value
from recado_core.text.catalogue import label


class Permission(Value):
    kind: Literal["workspace", "site"]
    site: Text = ""  # its host, with the port if it names one

    def button(self, language: str) -> str:
        return label(f"always_{self.kind}", language, site=self.site)

    def wording(self, language: str) -> str:
        return label(f"allowed_{self.kind}", language, site=self.site)


class StandingApproval(Item):
    permission: Permission


STANDING = Collection(
    name="standing-approvals",
    item=StandingApproval,
    wording=lambda one: one.permission.site or one.permission.kind,
    on_forget=OnForget.DELETE,
    on_link=OnLink.DROP,
    exported=True,
    most=200,
    restored_over=lambda saved, present: present and saved,
)


async def of_asker(scope: Scope) -> list[StandingApproval]:
    everyone = await STANDING(scope).all()
    return [one for one in everyone if one.account in scope.asker.person.accounts]
