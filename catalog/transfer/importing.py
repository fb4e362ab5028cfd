"""Checking a file of titles and copies. The keys are the record id and the barcode."""

import hashlib
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from catalog.file_columns import COPY_FIELDS, LAYOUT, TITLE_FIELDS
from catalog.marc.identity import RecordIds
from catalog.merging import kept_record_ids
from catalog.models import Copy
from catalog.transfer.changes import Book, Planner
from library.core.commands import Progress
from library.core.models import Actor
from library.core.tables.bulk import one_of
from library.core.tables.importing import Importer, Records, Report, Step, import_path, merged
from library.core.tables.ledger import Ledger
from library.core.tables.reading import Options, Problem, Row

if TYPE_CHECKING:
    from catalog.marc.reading import Contents

DESCRIBING_FIELDS = ("title", "author", "isbn", "publisher", "year")


def import_books(
    path: Path | str,
    options: Options | None = None,
    *,
    actor: Actor = None,
    progress: Progress | None = None,
) -> Report:
    return import_path(BookImporter(), path, options, actor, progress)


def id_from_description(values: dict[str, Any]) -> str:
    """For a row with no record id: the same each time that the row is imported."""
    description = "\0".join(str(values.get(name, "")) for name in DESCRIBING_FIELDS)
    return f"SR{hashlib.blake2b(description.encode(), digest_size=8).hexdigest().upper()}"


def _part(row: Row, fields: list[str]) -> Row:
    return Row(row.line, {name: row.values[name] for name in fields if name in row.values})


class BookImporter(Importer):
    name = "books"
    subjects = ("titles", "copies")
    layout = LAYOUT

    def __init__(self) -> None:
        self._books, self._copies = Ledger(), Ledger()
        self._described = Ledger()  # the title that a description was found to stand for
        self._record_ids = RecordIds()

    def open(self, file: IO[bytes], options: Options) -> Records:
        from catalog.marc.reading import MarcFile, is_marc  # pymarc takes 4 MB

        return MarcFile(file, options) if is_marc(file) else super().open(file, options)

    def check(self, rows: list[Row]) -> None:
        from catalog.marc.reading import MarcFile

        from_marc = isinstance(self.report.records, MarcFile)
        given = [
            c for row in rows for c in (row.values["marc"].copies if from_marc else [row.values])
        ]
        barcodes = [copy["barcode"] for copy in given if "barcode" in copy]
        held = Copy.objects.filter(barcode__in=one_of(barcodes))
        self._owners = dict(held.values_list("barcode", "title__record_id"))
        if from_marc:
            self._record_ids.give(rows, self._owners)
        else:
            self._give_record_ids([row for row in rows if "record_id" not in row.values])
        self._follow_merges(rows)
        self._near_books = self._books.load(row.values["record_id"] for row in rows)
        self._near_copies = self._copies.load(barcodes)
        for row in rows:
            if from_marc:
                self._check_record(row, row.values["marc"])
            else:
                self._check_row(row)
        self._books.save(self._near_books)
        self._copies.save(self._near_copies)

    def _give_record_ids(self, rows: list[Row]) -> None:
        """A known barcode names its title. Otherwise rows that read alike are one title."""
        owners = [self._owners.get(row.values.get("barcode", "")) for row in rows]
        keys = [id_from_description(row.values) for row in rows]
        self._described.save({key: owner for key, owner in zip(keys, owners, strict=True) if owner})
        found = self._described.load(keys)
        duplicates = kept_record_ids(keys)
        for row, key, owner in zip(rows, keys, owners, strict=True):
            row.values["record_id"] = key if key in duplicates else owner or found.get(key, key)

    def _follow_merges(self, rows: list[Row]) -> None:
        """A duplicate that was merged away gives the kept title its copies, and nothing else."""
        kept = kept_record_ids(row.values["record_id"] for row in rows)
        for _line, values in rows:
            if record_id := kept.get(values["record_id"]):
                for name in TITLE_FIELDS:
                    values.pop(name, None)
                values["record_id"] = record_id
                self.report.notes[
                    _("Rows of merged duplicates, of which only copies are read")
                ] += 1

    def _check_row(self, row: Row) -> None:
        title, copy = _part(row, TITLE_FIELDS), _part(row, ["record_id", *COPY_FIELDS])
        book = self._near_books.get(row.values["record_id"])
        if cause := self._barcode_clash(copy):
            self.reject(row.line, "barcode", cause)
        elif not (
            self.contradicts(title, book and book.title, "record_id")
            or self.contradicts(copy, self._near_copies.get(row.values.get("barcode")), "barcode")
        ):
            book = self._keep_title(title, None)
            if "barcode" in copy.values:
                self._keep_copy(book, copy)
            elif len(copy.values) > 1:
                self.report.notes[_("Copies left out because they have no barcode")] += 1

    def _check_record(self, row: Row, contents: "Contents") -> None:
        """A copy that cannot be taken is left out, and does not cost the record its title."""
        record_id, remarks = row.values["record_id"], contents.remarks
        original = contents.original if "title" in row.values else None  # none for a duplicate
        if original and record_id in self._near_books and self._near_books[record_id].original:
            self.report.notes[_("Repeated records, counted once")] += 1
        if contents.has_holdings_without_barcode:
            self.report.notes[_("Records with holdings that have no barcode, and so no copy")] += 1
        book = self._keep_title(_part(row, TITLE_FIELDS), original)
        for values in contents.copies:
            copy = Row(row.line, values | {"record_id": record_id})
            if cause := self._barcode_clash(copy):
                left_out = _("barcode %(barcode)s left out") % values
                remarks.append(Problem(row.line, left_out, cause))
            else:
                self._keep_copy(book, copy)
        if remarks:
            self.report.remarked.save({row.line: remarks})
            self.report.notes[_("Records with a value or a copy left out")] += 1

    def _barcode_clash(self, copy: Row) -> str:
        record_id, barcode = copy.values["record_id"], copy.values.get("barcode", "")
        if self._owners.get(barcode, record_id) != record_id:
            cause = _("The catalogue has this barcode on another title, record %(id)s.")
            return cause % {"id": self._owners[barcode]}
        earlier = self._near_copies.get(barcode)
        if earlier and earlier.values["record_id"] != record_id:
            return _("%(place)s has this barcode on another title.") % {
                "place": self.place_of(earlier)
            }
        return ""

    def _keep_title(self, title: Row, original: dict[str, str] | None) -> Book:
        book = self._near_books.setdefault(
            title.values["record_id"], Book(Row(title.line, {}), [], original)
        )
        if original and not book.original:  # its merged duplicate came first
            book = self._near_books[title.values["record_id"]] = book._replace(original=original)
        book.title.values.update(title.values)
        return book

    def _keep_copy(self, book: Book, copy: Row) -> None:
        barcode = copy.values["barcode"]
        if barcode not in self._near_copies:
            book.barcodes.append(barcode)
        self._near_copies[barcode] = merged(self._near_copies.get(barcode), copy)

    def may_plan_ahead(self) -> bool:
        return True

    def steps(self) -> list[Step]:
        return [Step(self._books, Planner(self, self._copies).plan)]
