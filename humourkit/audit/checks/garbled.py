"""Rows that were damaged on their way into the corpus."""

import re
from typing import Self

from humourkit.audit.checks.findings import BadRows, Words
from humourkit.audit.checks.tasks import Task
from humourkit.corpora.files.content import MISDECODED

DAMAGE = re.compile(
    "|".join(
        [
            r"[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]",  # lost, control and private-use characters
            r"锟斤拷|烫烫烫烫|锛[\u4e00-\u9fff].*銆|鐨勬|鈥[溾滄檚]",  # UTF-8 read as GBK
            r"Ã[\xa0-\xbf]|â€|ï¼|ã€|[äåæç][\xa0-\xbf][\xa0-\xbf]",  # UTF-8 read as Windows-1252
            MISDECODED.pattern,
            r"&(?:amp|lt|gt|quot|nbsp|[lr]dquo|hellip|#x?[0-9A-Fa-f]+);|</?(?:br|p|div|span)\s*/?>",  # HTML
            r"\A#(?:NAME\?|VALUE!|REF!|N/A)\Z|\A[?\s,.!]*\?{6}[?\s,.!]*\Z",  # lost in a spreadsheet
        ]
    )
)


class GarbledRows(BadRows):
    """Rows whose text shows signs of damage."""

    check = "garbled"

    @classmethod
    def find(cls, task: Task) -> list[Self]:
        """Return the task's damaged rows."""
        damaged = [at for at, text in enumerate(task.corpus.texts) if DAMAGE.search(text)]
        return cls.among(task.corpus, damaged)

    def words(self) -> Words:
        """Say how many rows are damaged."""
        damage = "lost or control characters, leftover HTML, or text that was read in the wrong encoding"
        return self._have("garbled text", f"They hold {damage}.")
