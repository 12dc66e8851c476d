from tests.support.with_accounts import *  # noqa: F403
