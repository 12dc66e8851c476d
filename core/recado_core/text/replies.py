"""Reading a model's reply that was asked for as JSON."""


def json_in(reply: str) -> str:
    """Cut out the object. Models wrap it in fences and in talk, and some think aloud first."""
    reply = reply.rpartition("</think>")[2]
    return reply[reply.find("{") : reply.rfind("}") + 1]
