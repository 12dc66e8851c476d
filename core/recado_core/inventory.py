"""All that core stores. Each is declared beside the code that owns it."""

from recado_core.identity import caveats, contacts, groups, households, links, people, roles
from recado_core.mailbox import (
    activity,
    console_chat,
    conversations,
    dead_letters,
    discussion,
    downloads,
    inbox,
    undelivered,
    wakeups,
)
from recado_core.oversight import (
    approvals,
    audit_log,
    chosen_model,
    damage,
    deeds,
    health,
    model_health,
    prompt_versions,
    traces,
    undo,
)
from recado_core.schedules import declared
from recado_core.spending import budget, ledger, limits
from recado_core.storage import backups, formats, sealing
from recado_core.storage.declared import Backup, wordless

DATA = [
    people.DATA,
    groups.DATA,
    households.DATA,
    contacts.DATA,
    roles.DATA,
    links.DATA,
    declared.DATA,
    sealing.DATA,
    inbox.DATA,
    undelivered.DATA,
    dead_letters.DATA,
    discussion.DATA,
    console_chat.DATA,
    downloads.DATA,
    activity.DATA,
    conversations.DATA,
    wakeups.DATA,
    approvals.DATA,
    deeds.DATA,
    caveats.DATA,
    undo.DATA,
    traces.DATA,
    audit_log.DATA,
    prompt_versions.DATA,
    health.DATA,
    damage.DATA,
    backups.DATA,
    model_health.DATA,
    chosen_model.DATA,
    ledger.DATA,
    limits.DATA,
    budget.DATA,
    wordless("leases", "lease:*", lasts="five seconds", backup=Backup.NEVER),
    formats.DATA,
]
