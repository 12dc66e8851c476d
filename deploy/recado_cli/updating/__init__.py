"""Moving a clone to a new release, or leaving it as it was.

`recado update` installs the release beside the old one and rehearses it on a copy of the data, which
changes nothing. The switch is made by the `recado run` that is running, so killing the update cannot
leave it stopped.

The old release drives the new one through three commands, which every later release must keep:
`make install`, `recado migrate` and `recado run --trial`.
"""
