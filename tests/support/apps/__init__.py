"""People on each of the three apps, all driven the same way.

A test module imports what it needs from `fixtures`:

    from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings  # noqa: F401

    async def test_it(app, recado):  # runs once for each app
        ada = await app.private(OWNER)
        await ada.asks("hello", "You said")
        ada, bea = await app.group(OWNER, MEMBER)  # already enabled
        await bea.mentions("hello", "You said")

A test marked `@on("telegram", "matrix")` runs once, and `apps` holds both by name.
"""
