"""A real Synapse on loopback. It is installed on first use, and started once for each process."""

import atexit
import fcntl
import functools
import hashlib
import hmac
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from tests.support.installation import free_port

SERVER_NAME = "recado.test"
PASSWORD = "a password for the loopback homeserver"
_SECRET = "a registration secret for the loopback homeserver"
_PINS = Path(__file__).parents[3] / "requirements" / "synapse.txt"
_VENV = Path(sys.prefix) / "synapse"


def _install():
    uv, done = Path(sys.executable).with_name("uv"), _VENV / "installed.txt"
    with _VENV.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # pytest's workers may get here together
        if not done.exists() or done.read_text() != _PINS.read_text():
            subprocess.run([uv, "venv", "-q", "--clear", "-p", sys.executable, _VENV], check=True)
            install = [uv, "pip", "install", "-q", "--compile-bytecode", "--require-hashes"]
            subprocess.run([*install, "-p", _VENV, "-r", _PINS], check=True)
            done.write_text(_PINS.read_text())


def _config(folder, port):
    free = {"per_second": 1000, "burst_count": 1000}
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http"}
    return {
        "server_name": SERVER_NAME,
        "listeners": [listener | {"resources": [{"names": ["client"]}]}],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "media_store_path": str(folder / "media"),
        "signing_key": "ed25519 test " + "A" * 43,
        "registration_shared_secret": _SECRET,
        "macaroon_secret_key": _SECRET,
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "presence": {"enabled": False},
        "bcrypt_rounds": 4,
        "caches": {"sync_response_cache_duration": 0},
        **dict.fromkeys(("rc_message", "rc_registration", "rc_room_creation"), free),
        "rc_media_create": free,
        "rc_login": dict.fromkeys(("address", "account", "failed_attempts"), free),
        "rc_joins": dict.fromkeys(("local", "remote"), free),
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), free),
    }


class Synapse:
    def __init__(self):
        _install()
        self._folder, port = Path(tempfile.mkdtemp(prefix="synapse")), free_port()
        self.url, log = f"http://127.0.0.1:{port}", self._folder / "log"
        (self._folder / "config.json").write_text(json.dumps(_config(self._folder, port)))
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [_VENV / "bin/python", "-m", "synapse.app.homeserver", "-c", "config.json"],
                cwd=self._folder,
                env={},
                stdout=output,
                stderr=output,
            )
        atexit.register(self._stop)
        self._http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        while True:
            assert self._process.poll() is None, log.read_text()
            try:
                self._admin = self.register("admin", admin=True)
                return
            except httpx.TransportError:
                time.sleep(0.2)

    def _stop(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def register(self, name, display_name=None, *, admin=False):
        path = "/_synapse/admin/v1/register"
        nonce = self._http.get(path).json()["nonce"]
        signed = "\0".join([nonce, name, PASSWORD, "admin" if admin else "notadmin"])
        mac = hmac.new(_SECRET.encode(), signed.encode(), hashlib.sha1).hexdigest()
        user = {"username": name, "password": PASSWORD, "displayname": display_name, "admin": admin}
        made = self._http.post(path, json={"nonce": nonce, "mac": mac, **user})
        return made.raise_for_status().json()

    def call(self, login, method, path, body=None):
        """The client API, as the user who has `login`."""
        headers = {"Authorization": f"Bearer {login['access_token']}"}
        done = self._http.request(method, f"/_matrix/client/v3{path}", json=body, headers=headers)
        return done.raise_for_status().json()

    def administer(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self._admin['access_token']}"}
        done = self._http.request(method, f"/_synapse/admin{path}", json=body, headers=headers)
        return done.raise_for_status().json()


shared_synapse = functools.cache(Synapse)
