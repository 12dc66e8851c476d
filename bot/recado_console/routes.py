"""Every route, and who may use it. A handler is named as `module.function` under `pages`."""

from enum import Enum, auto
from typing import NamedTuple


class RouteAccess(Enum):
    PROBE = auto()  # anyone, under any host name
    ANYONE = auto()
    SESSION = auto()
    TOKEN = auto()
    SECRET = auto()  # the path holds one, which its handler checks


class RouteEntry(NamedTuple):
    method: str
    path: str
    handler: str
    access: RouteAccess = RouteAccess.SESSION


ROUTES = [
    RouteEntry("GET", "/healthz", "healthz.check", RouteAccess.PROBE),
    RouteEntry("GET", "/sign-in", "sign_in.show", RouteAccess.ANYONE),
    RouteEntry("POST", "/sign-in", "sign_in.with_token", RouteAccess.ANYONE),
    RouteEntry("GET", "/sign-in/console.css", "assets.serve", RouteAccess.ANYONE),
    RouteEntry("GET", "/sign-in/icon.svg", "assets.serve", RouteAccess.ANYONE),
    RouteEntry("POST", "/sign-out", "sign_in.sign_out"),
    RouteEntry("GET", "/console.js", "assets.serve"),
    RouteEntry("GET", "/", "overview.show"),
    RouteEntry("GET", "/overview/live", "overview.live"),
    RouteEntry("POST", "/failures/{id}", "overview.settle_failure"),
    RouteEntry("POST", "/set-aside/{id}", "overview.settle_set_aside"),
    RouteEntry("GET", "/chat", "chat.show"),
    RouteEntry("POST", "/chat", "chat.say"),
    RouteEntry("GET", "/chat/screen", "chat.screen"),
    RouteEntry("POST", "/chat/press", "chat.press"),
    RouteEntry("GET", "/chat/file", "chat.download"),
    RouteEntry("GET", "/traces", "traces.listing"),
    RouteEntry("GET", "/traces/{audience}/{turn}", "traces.timeline"),
    RouteEntry("GET", "/approvals", "approvals.show"),
    RouteEntry("GET", "/approvals/live", "approvals.live"),
    RouteEntry("GET", "/approvals/count", "approvals.count"),
    RouteEntry("POST", "/approvals/{id}", "approvals.decide"),
    RouteEntry("GET", "/schedules", "schedules.show"),
    RouteEntry("POST", "/schedules/{id}/{action}", "schedules.change"),
    RouteEntry("GET", "/browser", "browser.show"),
    RouteEntry("GET", "/browser/pages", "browser.pages"),
    RouteEntry("GET", "/browser/picture/{conversation}", "browser.picture"),
    RouteEntry("GET", "/memory", "memory.show"),
    RouteEntry("POST", "/memory/{id}/edit", "memory.edit"),
    RouteEntry("POST", "/memory/{id}/delete", "memory.delete"),
    RouteEntry("GET", "/workspace", "workspace.show"),
    RouteEntry("GET", "/workspace/file", "workspace.download"),
    RouteEntry("GET", "/undo", "undo.show"),
    RouteEntry("POST", "/undo", "undo.carry_out"),
    RouteEntry("GET", "/people", "people.show"),
    RouteEntry("POST", "/people/role", "people.set_role"),
    RouteEntry("POST", "/people/group", "people.set_group"),
    RouteEntry("POST", "/people/budget", "people.set_budget"),
    RouteEntry("GET", "/audit", "audit.show"),
    RouteEntry("POST", "/audit/verify", "audit.verify"),
    RouteEntry("GET", "/backups", "backups.show"),
    RouteEntry("GET", "/editor", "editor.show"),
    RouteEntry("POST", "/editor", "editor.save"),
    RouteEntry("GET", "/editor/draft", "versions.show_draft"),
    RouteEntry("POST", "/editor/draft", "versions.settle_draft"),
    RouteEntry("GET", "/editor/versions/{number:int}", "versions.show"),
    RouteEntry("POST", "/editor/versions/{number:int}", "versions.roll_back"),
    RouteEntry("GET", "/metrics", "metrics.show", RouteAccess.TOKEN),
    RouteEntry("GET", "/api/schedules", "schedules.api_list", RouteAccess.TOKEN),
    RouteEntry("POST", "/api/schedules/{id}/{action}", "schedules.api_change", RouteAccess.TOKEN),
    RouteEntry("GET", "/triggers/{id}/{secret}", "triggers.call", RouteAccess.SECRET),
    RouteEntry("POST", "/triggers/{id}/{secret}", "triggers.call", RouteAccess.SECRET),
    RouteEntry("GET", "/calendars/{secret}.ics", "calendars.feed", RouteAccess.SECRET),
    # Last, so that no feature's page takes the place of one above.
    RouteEntry("GET", "/{name}", "declared.show"),
    RouteEntry("POST", "/{name}/remove", "declared.remove"),
]
