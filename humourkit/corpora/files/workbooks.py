"""Opening a workbook."""

import io
import zipfile
from typing import Any

from humourkit.corpora.files.content import check_size
from humourkit.corpora.table import listed
from humourkit.errors import InputError


def sheets_in(content: bytes, wanted: str | None, where: str) -> dict[str, list[list[Any]]]:
    """Every sheet's rows, or only the wanted one's. They start from cell A1, and errors stay as errors."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), where)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f"{where} has no sheet {wanted!r}. It has {listed(book.sheet_names)}.")
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in ([wanted] if wanted else book.sheet_names)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{where} is not a readable workbook: {error}") from None
