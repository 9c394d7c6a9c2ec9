"""Packs the package and the shared library as a wheel: make_wheel.py VERSION LIBRARY

A wheel is a zip file with three files of metadata, so this needs nothing but Python itself.
"""

import base64
import hashlib
import re
import sys
import sysconfig
import zipfile
from pathlib import Path

PACKAGE = Path(__file__).with_name("drove")

METADATA = """\
Metadata-Version: 2.1
Name: drove
Version: {version}
Summary: Data-parallel training of linear models, networks and PCA
Requires-Python: >=3.10
Requires-Dist: numpy>=1.21
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: make_wheel.py
Root-Is-Purelib: false
Tag: {tag}
"""


def record_of(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest())
    return f"{name},sha256={digest.decode().rstrip('=')},{len(contents)}\n"


def main() -> None:
    version, library = sys.argv[1:]
    tag = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
    about = f"drove-{version}.dist-info"
    sources = sorted([*PACKAGE.glob("*.py"), PACKAGE / "py.typed"])

    files = {f"drove/{path.name}": path.read_bytes() for path in sources}
    files["drove/libdrove.so"] = Path(library).read_bytes()
    files[f"{about}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{about}/WHEEL"] = WHEEL.format(tag=tag).encode()
    records = "".join(record_of(*file) for file in files.items())
    files[f"{about}/RECORD"] = f"{records}{about}/RECORD,,\n".encode()

    with zipfile.ZipFile(f"drove-{version}-{tag}.whl", "w") as wheel:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # a regular file that all may read
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
