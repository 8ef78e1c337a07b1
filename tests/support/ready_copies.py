"""Spares each test the copy of real binaries that a real home makes once."""

import os
import shutil
from pathlib import Path

from agents.builds import kept


class ReadyCopies:
    """Only for folders that no test changes. Each is still copied once, by the real code."""

    def __init__(self, folder):
        self._folder = folder
        self.unchanging = set()

    def use(self, patch):
        write_copy = kept.write_copy

        def link(source, copy, progress):
            if Path(source.path) not in self.unchanging:
                return write_copy(source, copy, progress)
            if not (first := self._folder / source.sha256).exists():
                if not write_copy(source, copy, progress):
                    return False
                shutil.copytree(copy, first, symlinks=True)
            else:
                shutil.copytree(first, copy, symlinks=True, copy_function=os.link)
            return True

        patch.setattr(kept, "write_copy", link)
