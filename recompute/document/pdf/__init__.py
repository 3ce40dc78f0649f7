"""PDF. It holds only letters and lines at places, so its tables are found by how they lie."""

import logging
import time
from pathlib import Path

from recompute import limits
from recompute.document.assembly import Found
from recompute.errors import InputError, excerpt, needs_extra


def read_pdf(path: Path) -> list[Found]:
    with needs_extra("pdf", "Reading a PDF"):
        from pdfminer.pdfdocument import PDFEncryptionError
        from pdfminer.pdfpage import PDFPage

        from recompute.document.pdf.marks import OutOfTime, marks_of
        from recompute.document.pdf.page import read_pages
    # Its warnings are about colours and fonts' sizes.
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    with path.open("rb") as stream:
        try:
            pages = list(PDFPage.get_pages(stream, maxpages=limits.PAPER_PAGES + 1))
            if not 0 < len(pages) <= limits.PAPER_PAGES:
                raise InputError(f"{path}: a PDF must have from 1 to {limits.PAPER_PAGES} pages.")
            return read_pages(marks_of(pages, time.process_time() + limits.PAPER_SECONDS), path)
        except InputError:
            raise
        except OutOfTime:
            raise InputError(
                f"{path}: not read within the limit of {limits.PAPER_SECONDS} s. Give fewer pages."
            ) from None
        except PDFEncryptionError:
            raise InputError(f"{path}: the PDF needs a password. Save a copy that has none.") from None
        except Exception as error:  # pdfminer lets through whatever a damaged file makes its parsers raise.
            raise InputError(f"{path}: not a readable PDF ({excerpt(error)}).") from None
