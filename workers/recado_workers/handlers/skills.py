"""/skills"""

from recado_core.markdown import shorten
from recado_core.texts import text
from recado_tools.skills import every_skill
from recado_workers.jobs import JobContext, handles


@handles("command.skills")
async def skills(ctx: JobContext) -> None:
    language = ctx.origin.language
    lines = [
        text("skill_broken", language, name=skill.name, problem=skill.problem)
        if skill.problem
        else text("skill_line", language, name=skill.name, about=shorten(skill.description, 200))
        for skill in every_skill(ctx.desk.settings)
        if ctx.asker.is_owner or not skill.problem
    ]
    ctx.reply("\n".join(lines))
