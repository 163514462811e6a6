"""Puts libikada.so into the package: the one that IKADA_LIBRARY names, or else a fresh build."""

import os
import shutil
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildLibrary(build_ext):
    def get_ext_filename(self, fullname):
        # It is loaded with ctypes, so it is tied to no version of Python.
        return os.path.join(*fullname.split(".")) + ".so"

    def build_extension(self, ext):
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(os.environ.get("IKADA_LIBRARY") or self.build_with_cmake(), target)

    def build_with_cmake(self):
        root = Path(__file__).resolve().parent.parent.parent
        if not (root / "CMakeLists.txt").exists():
            raise SystemExit("Build from a clone of Ikada, or set IKADA_LIBRARY to a libikada.so.")
        self.spawn(["cmake", "-S", str(root), "-B", self.build_temp, "-DIKADA_CLIENT_ONLY=ON"])
        self.spawn(["cmake", "--build", self.build_temp, "--target", "ikada_c",
                    "--parallel", str(os.cpu_count() or 1)])
        return Path(self.build_temp, "lib", "libikada.so")


setup(
    ext_modules=[Extension("ikada.libikada", sources=[])],
    cmdclass={"build_ext": BuildLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},  # one wheel for 3.11 and all after it
)
