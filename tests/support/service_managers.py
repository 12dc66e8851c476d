"""Stand-ins for systemctl, loginctl and launchctl, which only note how they were called."""

import os

_SCRIPT = """\
#!/bin/sh
said="${0##*/} $*"
echo "$said" >> "${0%/*}/calls"
if echo "$said" | grep -qFf "${0%/*}/failing"; then echo "The stand-in refuses." >&2; exit 1; fi
"""


class ServiceManagers:
    def __init__(self, folder, *failing):
        self._folder = folder
        folder.mkdir()
        for name in ("systemctl", "loginctl", "launchctl"):
            (folder / name).write_text(_SCRIPT)
            (folder / name).chmod(0o755)
        (folder / "calls").touch()
        self.refuse(*failing)

    def refuse(self, *words):
        (self._folder / "failing").write_text("".join(f"{word}\n" for word in words))

    def first_on(self, path=os.defpath):
        return f"{self._folder}:{path}"

    @property
    def calls(self):
        return (self._folder / "calls").read_text().splitlines()
