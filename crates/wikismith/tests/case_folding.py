"""Mounts a folder as a disk that ignores letter case but keeps it, as macOS and Windows do.

Usage: case_folding.py FOLDER MOUNT_POINT. It serves until it is unmounted or terminated.
"""

import os
import sys

import fuse

FIELDS = (
    "st_mode",
    "st_nlink",
    "st_size",
    "st_uid",
    "st_gid",
    "st_atime",
    "st_mtime",
    "st_ctime",
)


class CaseFolding(fuse.Operations):
    def __init__(self, folder):
        self.folder = folder

    def real(self, path):
        found = self.folder
        for name in filter(None, path.split("/")):
            names = os.listdir(found) if os.path.isdir(found) else []
            same = (other for other in names if other.lower() == name.lower())
            found = os.path.join(found, next(same, name))
        return found

    def __call__(self, operation, path, *arguments):
        return super().__call__(operation, self.real(path or ""), *arguments)

    def getattr(self, path, handle=None):
        state = os.fstat(handle) if handle else os.lstat(path)
        return {field: getattr(state, field) for field in FIELDS}

    def readdir(self, path, handle):
        return [".", "..", *os.listdir(path)]

    def rename(self, old, new):
        # The new name keeps its own spelling, even where it replaces a file with another.
        target = self.real(new)
        os.rename(old, target)
        os.rename(target, os.path.join(os.path.dirname(target), os.path.basename(new)))

    def create(self, path, mode):
        return os.open(path, os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def truncate(self, path, length, handle=None):
        os.truncate(path, length)

    def release(self, path, handle):
        os.close(handle)

    open = staticmethod(os.open)
    mkdir = staticmethod(os.mkdir)
    rmdir = staticmethod(os.rmdir)
    unlink = staticmethod(os.unlink)
    chmod = staticmethod(os.chmod)


fuse.FUSE(
    CaseFolding(sys.argv[1]),
    sys.argv[2],
    foreground=True,
    nothreads=True,
    direct_io=True,
    attr_timeout=0,
    entry_timeout=0,
)
