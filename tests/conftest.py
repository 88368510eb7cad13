from hypothesis import settings

pytest_plugins = ["wherry_plugins.testkit.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
