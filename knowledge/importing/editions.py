"""Whether a table or a set of pages has been imported before, going by what its parts have in common."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from knowledge.importing import names
from knowledge.importing.likeness import Setting, Text

Pair = tuple[str, str]


def pages_came_before(pages: Iterable[Text], stored: Collection[Text]) -> bool:
    """Other projects have a docs/index.md too, so half of the known paths must have their texts as well."""
    origins, texts = {old.origin for old in stored}, {(old.origin, old.body) for old in stored}
    unchanged = [(new.origin, new.body) in texts for new in pages if new.origin in origins]
    return 2 * sum(unchanged) >= len(unchanged) > 0


class Tables:
    """Which stored table each table in the files is an edition of, going by the titles that they share."""

    def __init__(self, rows: Collection[Text], stored: Collection[Text]) -> None:
        self.new_sizes = Counter(new.origin for new in rows)
        self.old_sizes = Counter(old.origin for old in stored)
        self.new_titles = Counter((new.origin, new.name) for new in rows)
        self.old_titles = Counter((old.origin, old.name) for old in stored)
        self.counts_rows = {new.origin for new in rows if new.source_id.lstrip("0") == "1"}
        # By the origins of the new table and the stored one.
        self.shared, self.unchanged, self.renumbered = Counter[Pair](), Counter[Pair](), set[Pair]()
        namesakes: dict[str, dict[str, list[Text]]] = defaultdict(lambda: defaultdict(list))
        for old in stored:
            namesakes[old.name][old.origin].append(old)
        for new in {(new.origin, new.name): new for new in rows}.values():
            for origin, known in namesakes.get(new.name, {}).items():
                self.shared[new.origin, origin] += 1
                self.unchanged[new.origin, origin] += any(old.body == new.body for old in known)
                if all(old.source_id != new.source_id for old in known):
                    self.renumbered.add((new.origin, origin))

    def sign_of(self, row: Text) -> Pair | None:
        """The row's title, if that identifies it: the table has come again, and each edition has it once."""
        title = row.origin, row.name
        is_unique = self.new_titles[title] == self.old_titles[title] == 1
        has_come_again = self.shared[row.origin, row.origin] > 1 and self.setting(row, row).is_same_file
        return title if is_unique and has_come_again else None

    def setting(self, new: Text, old: Text) -> Setting:
        pair, sizes = (new.origin, old.origin), (self.new_sizes[new.origin], self.old_sizes[old.origin])
        shared, has_same_name = self.shared[pair], names.paths_agree(*pair)
        if not old.source:  # One title in common says nothing about the file.
            is_same_file = shared > 1 and 2 * shared >= min(sizes)
        elif has_same_name:
            is_same_file = 2 * shared >= min(sizes) or (sizes == (1, 1) and new.origin == old.origin)
        else:  # Two products' tables may ask the same questions.
            is_same_file = shared > 1 and 2 * shared > min(sizes) and 2 * self.unchanged[pair] >= shared
        # Ids that somebody gave, such as KB-7 or 4711, hold under one name even if every title has changed.
        has_own_ids = new.origin == old.origin and new.origin not in self.counts_rows
        ids_hold = ((is_same_file and has_same_name) or has_own_ids) and pair not in self.renumbered
        return Setting(is_page=False, is_same_file=is_same_file, ids_hold=ids_hold)
