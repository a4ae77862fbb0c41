"""How the scripts of bench/ write files and read JSON."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from gpu_check.files import read_json, write_file


class FilesTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "file"

    def test_a_link_and_a_mode_survive(self):
        link = self.folder / "link"
        link.symlink_to("file")
        write_file(link, "first")
        self.file.chmod(0o640)
        write_file(link, "second")
        self.assertTrue(link.is_symlink())
        self.assertEqual(self.file.read_text(), "second")
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(self):
        write_file(self.file, "old")
        with mock.patch.object(Path, "write_bytes", side_effect=OSError("the disk is full")):
            self.assertRaises(OSError, write_file, self.file, "new")
        self.file.chmod(0o444)
        self.assertRaises(PermissionError, write_file, self.file, "new")
        self.assertEqual(self.file.read_text(), "old")
        self.assertEqual(list(self.folder.iterdir()), [self.file])

    def test_a_pipe_is_written_to(self):
        os.mkfifo(self.file)
        reader = os.open(self.file, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        write_file(self.file, "text")
        self.assertEqual(os.read(reader, 100), b"text")

    def test_json_may_be_saved_by_windows_but_not_be_ambiguous(self):
        self.file.write_bytes(b'\xef\xbb\xbf{\r\n"a": 1}')
        self.assertEqual(read_json(self.file), {"a": 1})
        for text, fault in (('{"a": 1, "a": 2}', "twice"), ("[" * 200_000, "too deeply")):
            self.file.write_text(text)
            self.assertRaisesRegex(ValueError, fault, read_json, self.file)
