"""What has been spent on models, by day, audience, model and purpose."""

from datetime import UTC, datetime

from recado_core.ids import AudienceId
from recado_core.store import Store

_KEPT_SECONDS = 400 * 86_400


async def record(store: Store, audience: AudienceId, model: str, purpose: str, usd: float) -> None:
    key = f"spent:{datetime.now(UTC):%Y-%m-%d}"
    batch = store.batch()
    batch.add("HINCRBYFLOAT", key, f"{audience}|{purpose}|{model}", f"{usd:.9f}")
    batch.add("EXPIRE", key, _KEPT_SECONDS)
    await batch.commit()
