from tests.standins.model import API_KEY, call
from tests.support.documents import picture


async def test_a_picture_needs_a_model_and_counts_against_the_budget(recado, model, use, bea):
    await bea.asks("draw a fox", "You said")
    assert "make_picture" not in model.last.tools
    hosted = {"picture_model": "openai/painter", "picture_api_base": f"{model.url}/v1"}
    await recado.restart(**hosted, picture_api_key=API_KEY, budget_monthly_usd=0.4)
    model.paints = picture(form="PNG")
    assert "sent" in await use(bea, call("make_picture", description="A fox in the snow"))
    assert "budget is used up" in await use(bea, call("make_picture", description="A wolf"))
    [photo] = [message for message in bea.messages if message.file]
    assert (*photo.attachment, photo.file.name) == ("photo", "A fox in the snow.jpg")
    assert model.painted == ["A fox in the snow"]
    await bea.asks("/usage", "$0.25")
