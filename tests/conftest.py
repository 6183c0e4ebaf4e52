"""Settings for all tests: property tests are seeded and quick."""

from hypothesis import settings

settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")
