"""The build backend that pyproject.toml names, and the last step of `make wheel`.

The wheel holds the program as a script. Its libraries are linked in, but for the C library, whose
iconv loads its tables at run time.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SUMMARY = "A static checker and C generator for tensor window layouts"

# Each library: the names of its archive, and the Debian package that has its licence.
LIBRARIES = {
    "yaml": (["libyaml.a"], "libyaml-dev"),
    "pcre2-8": (["libpcre2-8.a"], "libpcre2-dev"),
    "yajl": (["libyajl_s.a", "libyajl.a"], "libyajl-dev"),
    "utf8proc": (["libutf8proc.a"], "libutf8proc-dev"),
}


def version() -> str:
    return (ROOT / "analyzer/base/version.h").read_text().split('"')[1]


def metadata() -> bytes:
    head = (
        f"Metadata-Version: 2.1\nName: mullion\nVersion: {version()}\nSummary: {SUMMARY}\n"
        "License: MIT\nRequires-Python: >=3.9\nDescription-Content-Type: text/markdown\n\n"
    )
    return head.encode() + (ROOT / "README.md").read_bytes()


def find_archive(compiler: list[str], names: list[str]) -> str | None:
    for name in names:
        path = subprocess.check_output([*compiler, f"-print-file-name={name}"], text=True).strip()
        if os.path.isabs(path):
            return path
    return None


def platform_tag(program: bytes, self_contained: bool) -> str:
    """With only glibc to load, it runs wherever glibc has the newest version that it names."""
    minors = [int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", program)]
    if self_contained and minors:
        return f"manylinux_2_{max(17, *minors)}_{platform.machine()}"
    return re.sub("[-.]", "_", sysconfig.get_platform())


def write_wheel(folder: Path, tag: str, files: dict[str, bytes]) -> Path:
    info = f"mullion-{version()}.dist-info"
    wheel = f"Wheel-Version: 1.0\nGenerator: mullion\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n"
    files = {**files, f"{info}/METADATA": metadata(), f"{info}/WHEEL": wheel.encode()}
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    for old in folder.glob("mullion-*.whl"):
        old.unlink()
    path = folder / f"mullion-{version()}-py3-none-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/scripts/" in name else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def link_and_pack(folder: Path, link: list[str]) -> Path:
    """`link` is the command that links the program, without its output."""
    licences = f"mullion-{version()}.dist-info/licenses"
    files = {
        f"mullion/{path.name}": path.read_bytes() for path in sorted(HERE.glob("mullion/*.py"))
    }
    files[f"{licences}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    self_contained = True
    for library, (names, package) in LIBRARIES.items():
        archive = find_archive(shlex.split(os.environ.get("CC", "cc")), names)
        licence = Path("/usr/share/doc", package, "copyright")
        if archive:
            link = [archive if word == f"-l{library}" else word for word in link]
            files |= {f"{licences}/{library}": licence.read_bytes()} if licence.exists() else {}
        else:
            self_contained = False
            print(f"No {names[0]} here: the wheel will need lib{library}.so.", file=sys.stderr)
    program = folder / "mullion-for-wheel"
    subprocess.run([*link, "-s", "-o", program], check=True)
    files[f"mullion-{version()}.data/scripts/mullion"] = program.read_bytes()
    return write_wheel(folder, platform_tag(program.read_bytes(), self_contained), files)


def make(target: str) -> Path:
    """Gives the file that the target has made."""
    command = [
        "make",
        "-s",
        f"-j{os.cpu_count()}",
        "BUILD=build",
        f"PYTHON={sys.executable}",
        target,
    ]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise SystemExit(
            "Mullion could not be built. `make deps` in a clone installs what it needs."
        )
    return ROOT / done.stdout.splitlines()[-1]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    return Path(shutil.copy(make("wheel"), wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    tarball = make("dist")
    target = Path(sdist_directory, tarball.name)
    with tarfile.open(tarball) as old, tarfile.open(target, "w:gz") as new:
        for member in old:
            new.addfile(member, old.extractfile(member))
        entry = tarfile.TarInfo(f"mullion-{version()}/PKG-INFO")
        entry.size = len(metadata())
        new.addfile(entry, io.BytesIO(metadata()))
    return target.name


if __name__ == "__main__":
    print(link_and_pack(Path(sys.argv[1]), sys.argv[2:]))
