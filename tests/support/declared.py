"""Checking that all that is stored has been declared."""

from fnmatch import fnmatchcase

from recado_cli import inventory


async def undeclared(store, home):
    """The keys, and the files and folders under the home, that no declaration covers."""
    declared = inventory.everything()
    keys = await store.redis.keys()
    found = [key for key in keys if not any(data.has_key(key) for data in declared)]
    folders = [folder for data in declared for folder in data.folders]

    def look_in(folder):
        for path in folder.iterdir():
            name = path.relative_to(home).as_posix()
            if any(one.startswith(f"{name}/") for one in folders):
                if not any(fnmatchcase(name, one) for one in folders):
                    look_in(path)
            elif not any(fnmatchcase(name, one) for one in folders):
                found.append(name)

    look_in(home)
    return found
