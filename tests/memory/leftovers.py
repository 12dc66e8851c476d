"""Looking through all of Redis for a word."""

from recado_cli.backups import keys


def keys_holding(recado, word):
    with keys.connect(recado.settings) as client:
        return [
            line[:80] for line in keys.dump(client, secrets=True) if word.encode() in line.lower()
        ]
