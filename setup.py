"""Build hooks that pyproject.toml cannot express: two package roots, and compiled templates."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages("patterns"), "gicomb.templates"],
    package_dir={"gicomb": "patterns/gicomb", "gicomb.templates": "codegen_templates"},
    package_data={
        "gicomb": ["py.typed", "include/gicomb/*.td", "cmake/*.cmake"],
        "gicomb.templates": ["*.j2"],
    },
)
