"""Signs files with Authenticode, if these variables give credentials:

    TINTYPE_WINDOWS_CERTIFICATE   a PKCS #12 file, for osslsigncode
    TINTYPE_WINDOWS_PASSWORD      that file's password
    TINTYPE_WINDOWS_THUMBPRINT    or else a certificate in Windows' store, such as a hardware token's, for signtool
    TINTYPE_WINDOWS_TIMESTAMPS    the address of an RFC 3161 service; without one, signatures end with the certificate

makensis runs this module on the uninstaller, which exists only while it works.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from installer.tools import run


def setting(name: str) -> str:
    return os.environ.get(f"TINTYPE_WINDOWS_{name}", "")


def has_credentials() -> bool:
    return bool(setting("CERTIFICATE") or setting("THUMBPRINT"))


def sign(file: Path) -> None:
    timestamps = setting("TIMESTAMPS")
    if certificate := setting("CERTIFICATE"):
        with tempfile.TemporaryDirectory() as folder:
            password, signed = Path(folder, "password"), Path(folder, "signed")
            password.write_text(setting("PASSWORD"), encoding="utf-8")  # Other users can read a command line.
            options = ["-n", "Tintype", "-h", "sha256", *(["-ts", timestamps] if timestamps else [])]
            key: list[str | Path] = ["-pkcs12", certificate, "-readpass", password]
            run("osslsigncode", "sign", *key, *options, "-in", file, "-out", signed)
            shutil.copyfile(signed, file)
    elif thumbprint := setting("THUMBPRINT"):
        options = ["/d", "Tintype", "/fd", "sha256", *(["/tr", timestamps, "/td", "sha256"] if timestamps else [])]
        run("signtool", "sign", "/sha1", thumbprint, *options, file)


if __name__ == "__main__":
    sign(Path(sys.argv[1]))
