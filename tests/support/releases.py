"""A repository that publishes releases of Recado, and a clone of it."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
# It makes an environment that borrows the tests' packages, which takes a moment and not a minute.
QUICK_MAKEFILE = f"""\
SITE := .venv/lib/python{sysconfig.get_python_version()}/site-packages
install:
\t{sys.executable} -m venv --without-pip .venv
\tfor part in bot core deploy features memory tools workers; do echo "$(CURDIR)/$$part"; done \\
\t    > $(SITE)/_recado.pth
\techo {sysconfig.get_path("purelib")} > $(SITE)/borrowed.pth
\tprintf '#!%s\\nfrom recado_cli.main import main\\nmain()\\n' "$(CURDIR)/.venv/bin/python" \\
\t    > .venv/bin/recado
\tchmod +x .venv/bin/recado
"""


def git(folder, *arguments):
    author = ["-c", "user.name=Tests", "-c", "user.email=tests@example.org"]
    return subprocess.check_output(["git", "-C", folder, *author, *arguments], text=True).strip()


class Publisher:
    """Its first release is the files on disk."""

    def __init__(self, folder):
        self.folder = folder
        for name in git(ROOT, "ls-files", "-co", "--exclude-standard").splitlines():
            if (ROOT / name).is_file() and not name.startswith(("tests/", "docs/")):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, folder / name)
        git(folder, "init", "-q")

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(f"\n{text}\n")

    def publish(self, tag=None):
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-q", "--allow-empty", "-m", "A release")
        if tag:
            git(self.folder, "tag", tag)
        return git(self.folder, "rev-parse", "HEAD")

    def clone(self, folder):
        git(self.folder, "clone", "-q", ".", folder)
        return folder
