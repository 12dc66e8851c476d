"""/household and its buttons. None of it calls a model."""

from recado_bot.adapters import notebook
from recado_core.identity import contacts, groups, households, people, roles
from recado_core.identity.households import Home, Household, Resident
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.people import Role
from recado_core.text.catalogue import label, means, text
from recado_core.text.markdown import Markdown, literal, shorten
from recado_features.household import HOUSEHOLD, home, invitations, members, naming
from recado_features.household.door import Door
from recado_features.household.invitations import HouseholdTap
from recado_features.household.letters import ConsentState
from recado_workers.runtime.jobs import JobContext, handles

_LONGEST_IN_A_BUTTON = 40  # bytes


@handles(HOUSEHOLD)
async def household(ctx: JobContext) -> None:
    word, _, name = ctx.job.text.strip().partition(" ")
    if not word:
        await _show(ctx)
    elif ctx.asker.role is Role.GUEST:
        ctx.say("members_only")
    elif means("household_add", word) and name:
        await _add(ctx, name.strip())
    elif means("household_remove", word) and name:
        await _remove(ctx, name.strip())
    elif means("household_invite", word):
        await _invite(ctx)
    elif means("household_leave", word):
        await _leave(ctx)
    else:
        ctx.say("household_usage")


@handles(HouseholdTap)
async def press(ctx: JobContext, tap: HouseholdTap) -> None:
    match tap.action:
        case "join":
            await _join(ctx, tap.subject)
        case "decline":
            ctx.reply(
                text("household_declined", ctx.origin.language), rewrites=ctx.origin.message_id
            )
        case "admit":
            await _admit(ctx, tap.subject)
        case "start":
            if mine := await _own_or_new(ctx):
                await _describe(ctx, mine)
        case "invite":
            await _invite(ctx)
        case "home":
            await _make_this_the_home(ctx)
        case "child":
            if mine := await _own_or_new(ctx):
                ctx.reply(naming.add_without_account(ctx, mine.household, tap.subject))


def _button(action: str, language: str, subject: str = "", **values: object) -> Button:
    tap = HouseholdTap.model_validate({"action": action, "subject": subject})
    return tap.button(label(f"household_button_{action}", language, **values))


async def _show(ctx: JobContext) -> None:
    language = ctx.origin.language
    if ctx.asker.home:
        return await _describe(ctx, ctx.asker.home)
    if ctx.origin.chat.private:
        return ctx.reply(text("household_none", language), buttons=[[_button("start", language)]])
    if await households.of_group(ctx.store, ctx.origin.audience):
        return ctx.say("household_not_yours")
    if not ctx.asker.is_owner:
        return ctx.say("household_ask_an_owner")
    if await households.of(ctx.store, ctx.asker.person):
        return ctx.reply(text("household_move", language), buttons=[[_button("home", language)]])
    _post_card(ctx, await home.start(ctx))


def _post_card(ctx: JobContext, household: Household) -> None:
    language = ctx.origin.language
    code = invitations.issue(ctx.batch, household, ctx.origin.account, group=ctx.origin.audience)
    parts = [
        text("household_card", language, name=ctx.asker.person.name),
        text("household_what_is_shared", language),
        text("household_group_warning", language),
    ]
    ctx.reply("\n\n".join(parts), buttons=[[_button("join", language, code)]])


async def _describe(ctx: JobContext, mine: Home) -> None:
    language, household = ctx.origin.language, mine.household
    lines: list[str] = [text("household_title", language)]
    lines += [f"- {literal(one)}" for one in naming.roster(mine, language)]
    if group := household.group and await groups.get(ctx.store, household.group):
        lines += [
            "",
            text("household_home_group", language, name=group.title or group.chat.address),
        ]
    lines += ["", text("household_usage", language)]
    buttons = []
    if ctx.asker.is_owner and ctx.origin.chat.private:
        buttons.append(_button("invite", language))
    elif ctx.asker.is_owner:
        code = invitations.issue(
            ctx.batch, household, ctx.origin.account, group=ctx.origin.audience
        )
        lines += ["", text("household_what_is_shared", language)]
        buttons.append(_button("join", language, code))
    ctx.reply("\n".join(lines), buttons=[buttons] if buttons else [])


async def _own_or_new(ctx: JobContext) -> Home | None:
    """Give the asker's household. In private, one is started if they have none."""
    if ctx.asker.home:
        return ctx.asker.home
    if not ctx.origin.chat.private:
        ctx.say("private_only")
        return None
    return Home(await home.start(ctx), (ctx.asker.person,))


async def _make_this_the_home(ctx: JobContext) -> None:
    mine = await households.of(ctx.store, ctx.asker.person)
    if not (mine and ctx.asker.is_owner) or ctx.origin.chat.private:
        return ctx.say("owners_only")
    if await households.of_group(ctx.store, ctx.origin.audience):
        return await _show(ctx)
    mine = households.save(ctx.batch, mine.but(group=ctx.origin.audience))
    await home.joined.fire(home.Joined(ctx, mine, ctx.asker.person, has_new_group=True))
    _post_card(ctx, mine)


async def _add(ctx: JobContext, name: str) -> None:
    language = ctx.origin.language
    found = members.called(await members.everyone(ctx.store, ctx.settings), name)
    if len(found) > 1:
        return ctx.say("door_several", given=shorten(name, 60))
    if not found:
        buttons = [[_button("invite", language)]] if ctx.asker.is_owner else []
        if len(name.encode()) <= _LONGEST_IN_A_BUTTON:
            buttons.append([_button("child", language, name, name=name)])
        unknown = text("household_no_such_member", language, name=shorten(name, 60))
        return ctx.reply(unknown, buttons=buttons)
    [member] = found
    if member.person.id == ctx.origin.person:
        return ctx.say("door_yourself")
    if ctx.asker.home and member.account in ctx.asker.home.accounts:
        return ctx.say("household_is_in", name=member.name)
    if (to := await contacts.reach(ctx.store, ctx.settings, member.person)) is None:
        return ctx.say("door_unreachable", name=member.name)
    if not await _may_ask(ctx, member) or (mine := await _own_or_new(ctx)) is None:
        return
    code = invitations.issue(ctx.batch, mine.household, ctx.origin.account, account=to.account)
    parts = [
        text("household_card", to.language, name=ctx.asker.person.name),
        text("household_what_is_shared", to.language),
    ]
    buttons = [[_button("join", to.language, code), _button("decline", to.language)]]
    outbox.reply(ctx.batch, to, "\n\n".join(parts), buttons=buttons)
    ctx.say("household_asked", name=member.name)


async def _may_ask(ctx: JobContext, member: members.Member) -> bool:
    """Keep cards from someone who has muted the asker."""
    way = await Door.between(ctx.batch, ctx.settings, ctx.origin.account, member.account)
    if muted := await way.standing() is ConsentState.MUTED:
        ctx.say("door_declined", name=member.name)
    return not muted


async def _invite(ctx: JobContext) -> None:
    if not ctx.asker.is_owner:
        return ctx.say("owners_only")
    if not ctx.origin.chat.private:  # whoever reads the code can use it
        return ctx.say("private_only")
    if (mine := await _own_or_new(ctx)) is None:
        return
    language = ctx.origin.language
    code = invitations.issue(ctx.batch, mine.household, ctx.origin.account)
    lines = [text("household_invitation", language, code=Markdown(code), days=invitations.DAYS)]
    for platform in ctx.settings.platforms:
        if link := await notebook.start_link(ctx.store, platform):
            lines.append(text("household_link", language, app=platform.title(), link=link + code))
    ctx.reply("\n\n".join(lines))


async def _join(ctx: JobContext, code: str) -> None:
    person, found = ctx.asker.person, await invitations.behind(ctx.batch, code)
    if found is None or not (
        found[0].group == ctx.origin.audience
        or (found[0].account in person.accounts and not found[0].group)
    ):
        return ctx.say("household_card_outdated")
    household = found[1]
    if await _is_refused(ctx, household, person):
        return
    if ctx.asker.role is Role.GUEST:  # joining would let them in, which is an owner's to do
        request = invitations.issue(
            ctx.batch, household, found[0].by, account=ctx.origin.account, group=found[0].group
        )
        asks = text("household_guest_asks", ctx.origin.language, name=person.name)
        return ctx.reply(asks, buttons=[[_button("admit", ctx.origin.language, request)]])
    if found[0].account:
        invitations.use_up(ctx.batch, code)
    await _welcome(ctx, household, people.save(ctx.batch, person), ctx.origin)


async def _admit(ctx: JobContext, code: str) -> None:
    if not (ctx.asker.is_owner and ctx.asker.home):
        return ctx.say("owners_only")
    found = await invitations.behind(ctx.batch, code)
    account = found[0].account if found and found[0].group == ctx.origin.audience else None
    person = await people.by_account(ctx.store, account) if account else None
    if not (found and account and person) or people.is_revoked(person, ctx.settings):
        return ctx.say("household_card_outdated")
    if await _is_refused(ctx, found[1], person):
        return
    invitations.use_up(ctx.batch, code)
    if people.role_of(person, ctx.settings):
        person = people.save(ctx.batch, person)
    else:
        person = await roles.set_role(ctx.batch, ctx.settings, person, Role.MEMBER, ctx.origin)
    await _welcome(ctx, found[1], person, ctx.origin.but(account=account))


@handles(invitations.ARRIVED)
async def arrive(ctx: JobContext, arrival: invitations.Arrival) -> None:
    household = await households.get(ctx.store, arrival.household)
    if household and not await _is_refused(ctx, household, ctx.asker.person):
        await _welcome(ctx, household, people.save(ctx.batch, ctx.asker.person), ctx.origin)


async def _is_refused(ctx: JobContext, household: Household, person: people.Person) -> bool:
    if household.resident(person):
        ctx.say("household_is_in", name=person.name)
    elif await households.of(ctx.store, person):
        ctx.say("household_in_another", name=person.name)
    elif len(household.residents) >= home.MOST_RESIDENTS:
        ctx.say("household_full", limit=home.MOST_RESIDENTS)
    else:
        return False
    return True


async def _welcome(
    ctx: JobContext, household: Household, person: people.Person, at: Origin
) -> None:
    others = await households.with_people(ctx.store, ctx.settings, household)
    if at.chat.private:
        names = ", ".join(one.name for one in others.people)
        parts = [
            text("household_welcome", at.language, name=person.name, others=names),
            text("household_what_is_shared", at.language),
            text("household_try", at.language),
        ]
        ctx.reply("\n\n".join(parts), rewrites=at.message_id)
        await home.announce(ctx, others, "household_joined", name=person.name)
    else:
        language = await contacts.language_of(ctx.store, person, at.account)
        joined = text("household_joined", language, name=person.name)
        ctx.reply(f"{joined}\n\n{text('household_try', language)}")
    await home.add(ctx, household, person, at.account)


async def _leave(ctx: JobContext) -> None:
    if (mine := await households.home_of(ctx.store, ctx.settings, ctx.asker.person)) is None:
        return ctx.say("household_not_in_one")
    await home.remove(ctx, ctx.asker.person)
    ctx.say("household_you_left" if len(mine.household.accounts) > 1 else "household_last_left")
    await home.announce(ctx, mine, "household_left", name=ctx.asker.person.name)


async def _remove(ctx: JobContext, name: str) -> None:
    if (mine := ctx.asker.home) is None:
        return ctx.say("household_not_in_one")
    try:
        resident, person = naming.find(mine, name)
    except naming.NotOfTheHousehold as error:
        return ctx.reply(error.explain(ctx.origin.language))
    if person is None:
        naming.change(ctx, mine.household, resident, None, resident.name)
    elif person.id == ctx.origin.person:
        return await _leave(ctx)
    elif not ctx.asker.is_owner:
        return ctx.say("owners_only")
    else:
        await home.remove(ctx, person)
        await home.announce(ctx, mine, "household_left", name=person.name)
    ctx.say("household_left", name=person.name if person else resident.name)


@handles(invitations.UNDO_NAMES)
async def restore_names(ctx: JobContext, before: invitations.NamesBefore) -> None:
    mine = ctx.asker.home
    residents: list[Resident] = list(mine.household.residents) if mine else []
    if not mine or mine.audience != before.household or before.became not in (None, *residents):
        return ctx.say("household_changed_since", name=before.name)
    households.save(ctx.batch, naming.replaced(mine.household, before.became, before.was))
