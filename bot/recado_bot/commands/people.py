"""/people, and the buttons that admit a stranger or change a role."""

from recado_bot.commands import Request, handles
from recado_bot.pairing import KnockTap, knock_card
from recado_core.handlers import Command
from recado_core.identity import groups, people, roles
from recado_core.identity.ids import AccountId, PersonId
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Button
from recado_core.mailbox.taps import Tap
from recado_core.people import Role
from recado_core.settings.fields import is_group_chat, parse_account
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten, visible

_PAGE = 8
_GROUPS_SHOWN = 10
_CHOICES: dict[str, Role | None] = {**{role.value: role for role in Role}, "revoke": None}

Screen = tuple[str, list[list[Button]]]


@handles(Command("people", Role.OWNER, order=800, private_only=True))
async def people_(request: Request) -> None:
    if request.text:
        shown, buttons = await _typed_change(request)
    else:
        shown, buttons = await _listing(request, 0)
    request.reply(shown, buttons=buttons)


class PeopleTap(Tap, kind="people"):
    subject: str  # a person's id, or "from" for a page of the list
    choice: str = ""


@handles(PeopleTap)
async def people_button(request: Request, tap: PeopleTap) -> str | None:
    subject, choice = tap.subject, tap.choice
    if subject == "from" and choice.isdecimal():
        return _show(request, await _listing(request, int(choice)))
    if (person := await people.get(request.store, PersonId(subject))) is None:
        return label("button_outdated", request.origin.language)
    if choice in _CHOICES and request.asker.is_owner:
        return _show(request, await _change(request, person, _CHOICES[choice]))
    return _show(request, _person_card(request, person))


@handles(KnockTap)
async def knock_button(request: Request, tap: KnockTap) -> str | None:
    wanted, choice, language = tap.knock, tap.choice, request.origin.language
    knock = next((k for k in await roles.waiting(request.store) if k.id == wanted), None)
    if knock is None or not request.asker.is_owner:
        return label("owners_only" if knock else "button_outdated", language)
    account = knock.sender.account
    if choice == "admit":
        person = await roles.person_for(request.store, account)
        return _show(request, await _change(request, person, Role.MEMBER))
    if choice == "ignore":
        roles.dismiss(request.batch, knock)
        ignored = text("knock_ignored", language, name=knock.sender.name, account=account)
        return _show(request, (ignored, []))
    card, buttons = knock_card(knock, language)
    return _show(request, (card, [buttons]))


def _show(request: Request, screen: Screen) -> str | None:
    if not request.asker.is_owner or request.in_group:
        return label("owners_only", request.origin.language)
    request.reply(screen[0], buttons=screen[1], rewrites=request.origin.message_id)
    return None


async def _typed_change(request: Request) -> Screen:
    try:
        given, choice = request.text.split()
        account, role = AccountId(parse_account(given)), _CHOICES[choice.lower()]
    except (ValueError, KeyError):
        return text("people_usage", request.origin.language), []
    if is_group_chat(account):
        return text("people_not_a_group", request.origin.language), []
    return await _change(request, await roles.person_for(request.store, account), role)


async def _change(request: Request, person: Person, role: Role | None) -> Screen:
    if refusal := _why_fixed(request, person):
        return refusal, []
    person = await roles.set_role(request.batch, request.settings, person, role, request.origin)
    return _line(request, person), []


def _why_fixed(request: Request, person: Person) -> str | None:
    if people.is_configured_owner(person, request.settings):
        return text("people_fixed", request.origin.language, name=_name(person))
    if person.id == request.origin.person:  # or the last owner could lock everyone out
        return text("people_not_yourself", request.origin.language)
    return None


async def _listing(request: Request, start: int) -> Screen:
    store, settings, language = request.store, request.settings, request.origin.language
    entries: list[tuple[str, str, Tap]] = []
    for knock in await roles.waiting(store):
        name, state = knock.sender.name, label("role_waiting", language)
        line = text("people_line", language, name=name, role=state, accounts=knock.sender.account)
        entries.append((line, name, KnockTap(knock=knock.id)))
    for person in await people.everyone(store):
        entries.append((_line(request, person), _name(person), PeopleTap(subject=person.id)))
    start = start if start < len(entries) else 0
    page = entries[start : start + _PAGE]
    last = start + len(page)
    lines: list[str] = [
        text("people_heading", language, first=start + 1, last=last, count=len(entries))
    ]
    lines += [line for line, _, _ in page]
    enabled = [group for group in await groups.every_group(store) if group.is_enabled(settings)]
    if names := [shorten(g.title, 30) or g.chat.address for g in enabled[:_GROUPS_SHOWN]]:
        lines.append(text("people_groups", language, groups=", ".join(names)))
    buttons = [tap.button(name) for _, name, tap in page]
    if len(entries) > _PAGE:
        buttons.append(
            PeopleTap(subject="from", choice=str(last)).button(label("people_more", language))
        )
    return "\n".join(lines), [buttons[at : at + 2] for at in range(0, len(buttons), 2)]


def _person_card(request: Request, person: Person) -> Screen:
    language = request.origin.language
    back = [PeopleTap(subject="from", choice="0").button(label("people_back", language))]
    if refusal := _why_fixed(request, person):
        return f"{_line(request, person)}\n{refusal}", [back]
    rows = [
        [PeopleTap(subject=person.id, choice=choice).button(_choice_label(role, language))]
        for choice, role in _CHOICES.items()
        if role is not people.role_in_groups(person, request.settings)
    ]
    return _line(request, person), [*rows, back]


def _choice_label(role: Role | None, language: str) -> str:
    if role is None:
        return label("people_revoke", language)
    return label("people_make", language, role=label(f"role_{role}", language))


def _line(request: Request, person: Person) -> str:
    language = request.origin.language
    role = label(f"role_{people.role_in_groups(person, request.settings) or 'revoked'}", language)
    accounts = ", ".join(person.accounts)
    return text("people_line", language, name=_name(person), role=role, accounts=accounts)


def _name(person: Person) -> str:
    return shorten(visible(person.name), 40) or person.accounts[0]
