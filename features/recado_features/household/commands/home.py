"""/household and its buttons. None of it calls a model."""

from recado_bot.adapters import notebook
from recado_core.identity import contacts, groups, households
from recado_core.identity.households import Home, Household, Resident
from recado_core.mailbox import outbox
from recado_core.people import Role
from recado_core.text.catalogue import means, text
from recado_core.text.markdown import Markdown, literal, shorten
from recado_features.household import HOUSEHOLD, home, invitations, members, naming
from recado_features.household.door import Door
from recado_features.household.invitations import HouseholdTap, button_for
from recado_features.household.joining import admit, join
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
            await join(ctx, tap.subject)
        case "decline":
            ctx.reply(
                text("household_declined", ctx.origin.language), rewrites=ctx.origin.message_id
            )
        case "admit":
            await admit(ctx, tap.subject)
        case "start":
            if mine := await _own_or_new(ctx):
                await _describe(ctx, mine)
        case "invite":
            await _invite(ctx)
        case "home":
            await _make_this_the_home(ctx)
        case "child":
            await _add_without_account(ctx, naming.clean(tap.subject))


async def _show(ctx: JobContext) -> None:
    language = ctx.origin.language
    if ctx.asker.home:
        return await _describe(ctx, ctx.asker.home)
    if ctx.origin.chat.private:
        return ctx.reply(
            text("household_none", language), buttons=[[button_for("start", language)]]
        )
    if await households.of_group(ctx.store, ctx.origin.audience):
        return ctx.say("household_not_yours")
    if not ctx.asker.is_owner:
        return ctx.say("household_ask_an_owner")
    if await households.of(ctx.store, ctx.asker.person):
        return ctx.reply(text("household_move", language), buttons=[[button_for("home", language)]])
    _post_card(ctx, await home.start(ctx))


def _post_card(ctx: JobContext, household: Household) -> None:
    language = ctx.origin.language
    code = invitations.issue(ctx.batch, household, ctx.origin.account, group=ctx.origin.audience)
    parts = [
        text("household_card", language, name=ctx.asker.person.name),
        text("household_what_is_shared", language),
        text("household_group_warning", language),
    ]
    ctx.reply("\n\n".join(parts), buttons=[[button_for("join", language, code)]])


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
        buttons.append(button_for("invite", language))
    elif ctx.asker.is_owner:
        code = invitations.issue(
            ctx.batch, household, ctx.origin.account, group=ctx.origin.audience
        )
        lines += ["", text("household_what_is_shared", language)]
        buttons.append(button_for("join", language, code))
    ctx.reply("\n".join(lines), buttons=[buttons] if buttons else [])


async def _own_or_new(ctx: JobContext) -> Home | None:
    """Give the asker's household. In private, one is started if they have none."""
    if ctx.asker.home:
        return ctx.asker.home
    if not ctx.origin.chat.private:
        ctx.say("private_only")
        return None
    return Home(await home.start(ctx), (ctx.asker.person,))


async def _add_without_account(ctx: JobContext, name: str) -> None:
    if ctx.asker.home:
        ctx.reply(naming.add_without_account(ctx, ctx.asker.home.household, name))
    elif ctx.origin.chat.private:
        await home.start(ctx, Resident(name=name))
        ctx.say("household_added_without_account", name=name)
    else:
        ctx.say("private_only")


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
        buttons = [[button_for("invite", language)]] if ctx.asker.is_owner else []
        if len(name.encode()) <= _LONGEST_IN_A_BUTTON:
            buttons.append([button_for("child", language, name, name=name)])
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
    buttons = [[button_for("join", to.language, code), button_for("decline", to.language)]]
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
