from tests.supervisor.team import team  # noqa: F401
