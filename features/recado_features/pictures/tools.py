"""Pictures, by a hosted model."""

import base64
from typing import Annotated

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.process.litellm_setup import litellm
from recado_core.spending.ledger import Spending
from recado_core.text.catalogue import Phrase
from recado_features.documents import made, names
from recado_features.pictures import FOLDER
from recado_features.pictures.settings import PictureSettings
from recado_tools.context import ToolContext
from recado_tools.documents import pictures
from recado_tools.parsing.pool import parse
from recado_tools.tool import Availability, Colour, ToolError, Traffic, tool
from recado_tools.web.client import download
from recado_tools.web.errors import WebError
from recado_workers.llm.priced import within_budget


# Not safe to repeat, since each is paid for.
@tool(
    Colour.GREEN,
    family="pictures",
    traffic=Traffic(sends=["description"]),
    offer=Availability(
        switched_on=lambda settings: bool(settings.section(PictureSettings).picture_model)
    ),
)
async def make_picture(
    ctx: ToolContext, description: Annotated[str, Field(min_length=1, max_length=4000)]
) -> str:
    """Send a new picture, made from a description."""
    try:
        jpeg = await parse(ctx.resources, pictures.jpeg, await _generated(ctx, description))
    except (Unreadable, WebError) as error:
        raise ToolError(f"no picture was made: {error}.") from None
    name = names.readable(" ".join(description.split()[:6]), ".jpg")
    return await made.hand_over(ctx, FOLDER, name, base64.b64decode(jpeg))


async def _generated(ctx: ToolContext, description: str) -> bytes:
    own = ctx.settings.section(PictureSettings)
    worst = Spending(ctx.origin.audience, "picture", own.picture_model or "", own.picture_usd)
    async with within_budget(
        ctx.resources, ctx.origin, worst, Phrase("cause_picture_model")
    ) as tab:
        response = await litellm.aimage_generation(
            model=own.picture_model,
            prompt=description,
            api_base=own.picture_api_base,
            api_key=own.picture_api_key and own.picture_api_key.get_secret_value(),
            timeout=ctx.settings.model_timeout_seconds,
            max_retries=0,
        )
        tab.usd = response._hidden_params.get("response_cost") or worst.usd
    for picture in response.data or ():
        if picture.b64_json:
            return base64.b64decode(picture.b64_json)
        if picture.url:
            return (await download(ctx.resources, picture.url)).body
    raise Unreadable("the picture model gave none, which is how some decline")
