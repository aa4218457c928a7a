"""Have an editable install copy the data files too. All else about the build is in pyproject.toml."""

from setuptools import Distribution, setup


class WithDataFiles(Distribution):
    """setuptools asks `has_data` before it copies them for an editable install, but defines only `has_data_files`."""

    has_data = Distribution.has_data_files


setup(distclass=WithDataFiles)
