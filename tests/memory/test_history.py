from hypothesis import given
from hypothesis import strategies as st

from recado_core.transcript import ChatMessage, ToolCall
from recado_memory import history
from recado_memory.trimming import fit

texts = st.integers(0, 3000).map(lambda size: "x" * size)


@st.composite
def exchanges(draw):
    messages = [ChatMessage(role="user", content=draw(texts))]
    for step in range(draw(st.integers(0, 3))):
        calls = [
            ToolCall(id=f"{step}.{n}", name="tool", arguments=f'{{"a": "{draw(texts)}"}}')
            for n in range(draw(st.integers(1, 3)))
        ]
        messages.append(ChatMessage(role="assistant", tool_calls=calls))
        messages += [
            ChatMessage(role="tool", tool_call_id=c.id, content=draw(texts)) for c in calls
        ]
    messages.append(ChatMessage(role="assistant", content=draw(texts)))
    return history.Exchange(account="telegram:1", messages=messages)


def shape(messages):
    return [(m.role, m.tool_call_id, [c.id for c in m.tool_calls]) for m in messages]


@given(st.lists(exchanges(), min_size=1, max_size=8), st.integers(2000, 40_000))
def test_trimming_keeps_the_newest_whole_exchanges(past, chars):
    kept = history.newest_within(past, chars)
    assert kept == past[-len(kept) :]
    assert sum(exchange.size for exchange in kept) <= chars or len(kept) == 1


@given(exchanges(), st.integers(4500, 30_000))
def test_fitting_meets_the_limit_and_keeps_every_pair(exchange, chars):
    fitted = fit(exchange.messages, chars)
    assert sum(message.size for message in fitted) <= chars
    assert shape(fitted) == shape(exchange.messages)


async def test_stored_history_stays_bounded(store):
    for number in range(30):
        message = ChatMessage(role="user", content=f"{number:<500}")
        batch = store.batch()
        await history.append(batch, "p1", history.Exchange(account="a", messages=[message]), 2000)
        await batch.commit()
    kept = await history.load(store, "p1")
    assert len(kept) <= 4
    assert kept[-1].messages[0].content.strip() == "29"


async def test_only_a_threads_history_expires(store):
    said = history.Exchange(account="a", messages=[ChatMessage(role="user", content="x" * 900)])
    summary = history.Summary(text="x", accounts=["a"], provenance={})
    for conversation in ["g1", "g1-tabc"] * 4:
        batch = store.batch()
        await history.append(batch, conversation, said, 2000)
        history.set_summary(batch, conversation, summary)
        await batch.commit()
    lasting = {key: await store.redis.ttl(key) < 0 for key in await store.redis.keys("history*")}
    assert len(lasting) == 6
    assert all(lasts == key.endswith(":g1") for key, lasts in lasting.items())
