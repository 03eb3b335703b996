"""Build hooks that pyproject.toml cannot express: two package roots, and compiled templates."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

HERE = Path(__file__).parent
ENVIRONMENT = HERE / "patterns/gicomb/codegen/environment.py"


class BuildWithTemplates(build_py):
    """Also compiles the templates to Python modules, which spares every run Jinja's compiler."""

    def run(self):
        super().run()
        spec = spec_from_file_location("environment", ENVIRONMENT)
        environment = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(environment)
        built = Path(self.build_lib, "gicomb", "templates")
        environment.precompile(str(HERE / "codegen_templates" if self.editable_mode else built))


setup(
    packages=[*find_namespace_packages("patterns", exclude=["*__pycache__"]), "gicomb.templates"],
    package_dir={"gicomb": "patterns/gicomb", "gicomb.templates": "codegen_templates"},
    package_data={"": ["*"], "gicomb.templates": ["**/*.j2"]},
    cmdclass={"build_py": BuildWithTemplates},
)
