from tests.model_fixtures import *  # noqa: F403
