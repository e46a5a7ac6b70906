"""The kinds of audit, by the name that `Audit.kind` stores. A new kind is a module here and an entry below.

The command line imports this to list the kinds, so these modules import nothing slow at their top.
"""

from recaudit.data.kinds.areas import AREAS
from recaudit.data.kinds.items import ITEMS
from recaudit.data.kinds.kind import Kind
from recaudit.data.kinds.places import PLACES
from recaudit.data.kinds.titles import TITLES
from recaudit.data.kinds.towns import TOWNS
from recaudit.data.kinds.zips import ZIPS

KINDS: dict[str, Kind] = {kind.name: kind for kind in (ZIPS, AREAS, TOWNS, TITLES, PLACES, ITEMS)}
