"""What is forgotten in a group is erased from its recent discussion too."""

from recado_core import discussion
from recado_workers import hooks


@hooks.forgetting
async def forget_remarks(event: hooks.Forgetting) -> None:
    await discussion.erase(event.batch, event.audience, lambda remark: event.matches(remark.text))
