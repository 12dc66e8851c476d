"""All that the general tools store. Each is declared beside the code that owns it."""

from recado_core.oversight import standing
from recado_tools import hosting, outgoing
from recado_tools.browser import logins
from recado_tools.documents import querying
from recado_tools.gates import rules
from recado_tools.mcp import listings
from recado_tools.skills import catalogue
from recado_tools.web import kept, rates
from recado_tools.workspace import declared, foreign_files

DATA = [
    standing.STANDING.declared,
    foreign_files.DATA,
    logins.DATA,
    rules.DATA,
    hosting.DATA,
    listings.DATA,
    outgoing.DATA,
    catalogue.DATA,
    rates.DATA,
    querying.TABLES.declared,
    kept.PAGES.declared,
    *declared.DATA,
]
