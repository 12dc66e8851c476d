"""/skills"""

from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten
from recado_features.skills import SKILLS
from recado_tools.skills.catalogue import every_skill
from recado_workers.runtime.jobs import JobContext, handles


@handles(SKILLS)
async def skills(ctx: JobContext) -> None:
    language = ctx.origin.language
    lines = [
        text("skill_broken", language, name=skill.name, problem=skill.problem)
        if skill.problem
        else text("skill_line", language, name=skill.name, about=shorten(skill.description, 200))
        for skill in every_skill(ctx.settings)
        if ctx.asker.is_owner or not skill.problem
    ]
    ctx.reply("\n".join(lines))
