"""Every route, and who may use it. A handler is named as `module.function` under `pages`."""

from enum import Enum, auto
from typing import NamedTuple


class Access(Enum):
    PROBE = auto()  # anyone, under any host name
    ANYONE = auto()
    SESSION = auto()
    TOKEN = auto()
    SECRET = auto()  # the path holds one, which its handler checks


class Entry(NamedTuple):
    method: str
    path: str
    handler: str
    access: Access = Access.SESSION


ROUTES = [
    Entry("GET", "/healthz", "healthz.check", Access.PROBE),
    Entry("GET", "/sign-in", "sign_in.show", Access.ANYONE),
    Entry("POST", "/sign-in", "sign_in.with_token", Access.ANYONE),
    Entry("GET", "/sign-in/console.css", "assets.serve", Access.ANYONE),
    Entry("GET", "/sign-in/icon.svg", "assets.serve", Access.ANYONE),
    Entry("POST", "/sign-out", "sign_in.sign_out"),
    Entry("GET", "/console.js", "assets.serve"),
    Entry("GET", "/", "overview.show"),
    Entry("GET", "/overview/live", "overview.live"),
    Entry("POST", "/failures/{id}", "overview.settle_failure"),
    Entry("POST", "/set-aside/{id}", "overview.settle_set_aside"),
    Entry("GET", "/chat", "chat.show"),
    Entry("POST", "/chat", "chat.say"),
    Entry("GET", "/chat/screen", "chat.screen"),
    Entry("POST", "/chat/press", "chat.press"),
    Entry("GET", "/chat/file", "chat.download"),
    Entry("GET", "/traces", "traces.listing"),
    Entry("GET", "/traces/{audience}/{turn}", "traces.timeline"),
    Entry("GET", "/approvals", "approvals.show"),
    Entry("GET", "/approvals/live", "approvals.live"),
    Entry("GET", "/approvals/count", "approvals.count"),
    Entry("POST", "/approvals/{id}", "approvals.decide"),
    Entry("GET", "/schedules", "schedules.show"),
    Entry("POST", "/schedules/{id}/{action}", "schedules.change"),
    Entry("GET", "/browser", "browser.show"),
    Entry("GET", "/browser/pages", "browser.pages"),
    Entry("GET", "/browser/picture/{conversation}", "browser.picture"),
    Entry("GET", "/memory", "memory.show"),
    Entry("POST", "/memory/{id}/edit", "memory.edit"),
    Entry("POST", "/memory/{id}/delete", "memory.delete"),
    Entry("GET", "/workspace", "workspace.show"),
    Entry("GET", "/workspace/file", "workspace.download"),
    Entry("GET", "/undo", "undo.show"),
    Entry("POST", "/undo", "undo.carry_out"),
    Entry("GET", "/people", "people.show"),
    Entry("POST", "/people/role", "people.set_role"),
    Entry("POST", "/people/group", "people.set_group"),
    Entry("POST", "/people/budget", "people.set_budget"),
    Entry("GET", "/audit", "audit.show"),
    Entry("POST", "/audit/verify", "audit.verify"),
    Entry("GET", "/backups", "backups.show"),
    Entry("GET", "/editor", "editor.show"),
    Entry("POST", "/editor", "editor.save"),
    Entry("GET", "/editor/draft", "versions.show_draft"),
    Entry("POST", "/editor/draft", "versions.settle_draft"),
    Entry("GET", "/editor/versions/{number:int}", "versions.show"),
    Entry("POST", "/editor/versions/{number:int}", "versions.roll_back"),
    Entry("GET", "/metrics", "metrics.show", Access.TOKEN),
    Entry("GET", "/api/schedules", "schedules.api_list", Access.TOKEN),
    Entry("POST", "/api/schedules/{id}/{action}", "schedules.api_change", Access.TOKEN),
    Entry("GET", "/triggers/{id}/{secret}", "triggers.call", Access.SECRET),
    Entry("POST", "/triggers/{id}/{secret}", "triggers.call", Access.SECRET),
    # Last, so that no feature's page takes the place of one above.
    Entry("GET", "/{name}", "declared.show"),
    Entry("POST", "/{name}/remove", "declared.remove"),
]
