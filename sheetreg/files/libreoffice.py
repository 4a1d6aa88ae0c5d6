"""LibreOffice, run with a profile of its own, a time limit, and macros and link updates off."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from .. import limits
from ..errors import InputError

_USUAL_PLACES = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")


def find_libreoffice() -> str | None:
    path = os.pathsep.join([os.environ.get("PATH", ""), *_USUAL_PLACES])
    return shutil.which("soffice", path=path) or shutil.which("libreoffice", path=path)


def _settings(recalculate: bool) -> str:
    # Left to itself LibreOffice echoes an xlsx file's saved values. 0 is always to recalculate, 1 never.
    settings: dict[str, dict[str, object]] = {
        "Calc/Formula/Load": {"OOXMLRecalcMode": int(not recalculate), "ODFRecalcMode": int(not recalculate)},
        "Calc/Content/Update": {"Link": 1},
        "Common/Security/Scripting": {
            "MacroSecurityLevel": 3,
            "DisableMacrosExecution": "true",
            "BlockUntrustedRefererLinks": "true",
        },
    }
    items = (
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in settings.items()
        for name, value in values.items()
    )
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{"".join(items)}</oor:items>'


def convert(data: bytes, path: str, recalculate: bool = False, to: str = "xlsx", suffix: str = "") -> bytes:
    """A workbook as LibreOffice saves it. `path` names it in messages, and gives its format unless `suffix` does."""
    if (program := find_libreoffice()) is None:
        raise InputError(f"{path}: LibreOffice is not installed (no `soffice` on the PATH)")
    with tempfile.TemporaryDirectory(prefix="sheetreg-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(_settings(recalculate))
        (source := folder / f"book{suffix or Path(path).suffix}").write_bytes(data)
        command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
        command += ["--convert-to", to, "--outdir", str(folder / "out"), str(source)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True) as process:
            try:
                process.wait(limits.LIBREOFFICE_SECONDS)
            except subprocess.TimeoutExpired:
                raise InputError(f"{path}: LibreOffice took more than {limits.LIBREOFFICE_SECONDS} seconds") from None
            finally:
                # `soffice` is a launcher, so its children have to go too.
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        if not (result := folder / "out" / f"book.{to}").exists():
            raise InputError(f"{path}: LibreOffice cannot open it; it may be damaged or encrypted")
        return result.read_bytes()
