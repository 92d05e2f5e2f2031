from fixtures import client, headless, run  # noqa: F401
