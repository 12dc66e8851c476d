"""The bubblewrap sandbox that commands run in."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

from recado_core.identity.ids import new_id
from recado_tools.workspace.paths import Reach

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Of /etc, only what programs need to start: the rest may hold other services' secrets.
_CONFIGURATION = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "fonts"),
    *("passwd", "group", "nsswitch.conf", "ssl/certs", "ssl/openssl.cnf", "pki/ca-trust"),
)
_USUAL = (
    *("python3", "node", "perl", "gcc", "make", "git", "curl", "jq", "sqlite3", "zip", "unzip"),
    *("ffmpeg", "convert", "pandoc", "pdftotext", "libreoffice"),
)
_SCRATCH_BYTES = str(512 * 2**20)
_PYTHON = Path(sys.base_prefix).resolve()  # so that scripts run even if the system has no Python
_BRIDGE = Path(__file__).parents[1] / "web" / "bridge.py"
_BRIDGE_PORT = 3128  # in the sandbox's own network namespace, so it is always free
BRIDGE_URL = f"http://127.0.0.1:{_BRIDGE_PORT}"


def environment(home: Path) -> dict[str, str]:
    """Give all the environment that a command gets. Recado's own environment holds secrets."""
    path = f"/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:{_PYTHON / 'bin'}"
    return {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "TERM": "dumb"}


@functools.cache
def programs() -> list[str]:
    """Which of the programs that a model often reaches for are there."""
    return [name for name in _USUAL if shutil.which(name, path=environment(Path())["PATH"])]


def proxy_environment(url: str) -> dict[str, str]:
    names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    return {**dict.fromkeys(names, url), "NODE_USE_ENV_PROXY": "1"}


def _base() -> list[str]:
    arguments = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
    arguments += ["--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    # When Recado runs as root, the kernel's settings would be writable without any capability.
    arguments += ["--remount-ro", "/proc"]
    for scratch in ("/tmp", "/dev/shm"):
        arguments += ["--size", _SCRATCH_BYTES, "--tmpfs", scratch]
    for path in (*_SYSTEM, *(f"/etc/{name}" for name in _CONFIGURATION)):
        arguments += ["--ro-bind-try", path, path]
    for path in (str(_PYTHON / name) for name in ("bin", "lib")):
        arguments += ["--ro-bind-try", path, path]
    return arguments


@functools.cache
def problem() -> str | None:
    """Why there is no sandbox on this machine, or None if there is one."""
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    trial = subprocess.run([*_base(), "/bin/sh", "-c", ":"], capture_output=True, text=True)
    return f"bubblewrap does not work here: {trial.stderr.strip()}" if trial.returncode else None


def wrap(reach: Reach, proxy_socket: Path | None = None) -> list[str]:
    """The start of a command line that sees only the system's programs and what is in reach.

    It never shares the machine's network. Given the proxy's socket, it has that at `BRIDGE_URL`.
    """
    arguments = _base()
    extra = [folder for folder in reach.extra if reach.allows(folder)]
    for folder in extra:
        arguments += ["--bind", str(folder), str(folder)]
    hidden = [p for p in reach.hidden if not any(h in p.parents for h in reach.hidden)]
    read_only = reach.read_only()
    # A mount point cannot be renamed, so a command cannot carry a path out of its cover.
    above = {
        p
        for h in (*hidden, *read_only, *reach.protected_links())
        for p in h.parents
        if any(f in p.parents for f in extra)
    }
    for parent in sorted(above):
        arguments += ["--bind", str(parent), str(parent)]
    for path in read_only:
        arguments += ["--ro-bind", str(path), str(path)]
    for path in hidden:
        if any(path.is_relative_to(root) for root in (*extra, *map(Path, _SYSTEM))):
            arguments += _cover(path)
    workspace = str(reach.workspace)
    arguments += ["--bind", workspace, workspace, "--chdir", workspace]
    bridge = []
    if proxy_socket:
        script, socket = "/.recado/bridge.py", "/.recado/proxy"
        arguments += ["--ro-bind", str(_BRIDGE), script, "--ro-bind", str(proxy_socket), socket]
        python = _PYTHON / "bin" / f"python{sys.version_info.major}.{sys.version_info.minor}"
        bridge = [str(python), "-I", "-S", script, str(_BRIDGE_PORT), socket]
    return [*arguments, "--remount-ro", "/", "--remount-ro", "/dev", *bridge]


def restore_links(links: dict[Path, str]) -> list[str]:
    """Put back the links that a command has changed, since nothing can be mounted on one."""
    changed = [
        link for link, to in links.items() if not link.is_symlink() or link.readlink() != Path(to)
    ]
    for link in changed:
        if link.is_dir() and not link.is_symlink():
            link.rename(link.with_name(new_id("refused-")))  # it may hold the person's own files
        link.unlink(missing_ok=True)
        link.symlink_to(links[link])
    return list(map(str, changed))


def _cover(path: Path) -> list[str]:
    if path.is_dir() or (path.name != ".env" and not path.exists()):
        return ["--size", str(2**20), "--tmpfs", str(path)]
    if not path.exists():
        path.touch(0o600)  # or a command could create the settings that the next start reads
    return ["--ro-bind", "/dev/null", str(path)]
