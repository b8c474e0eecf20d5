"""Changes the tables in which a running HotSpot describes itself. The JVM never reads them."""

import contextlib
import os
import struct
from pathlib import Path

from .process import run


class VmTables(contextlib.AbstractContextManager):
    def __init__(self, pid):
        start, *_, library = next(
            line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if line.endswith("/libjvm.so")
        )
        symbols = (line.split() for line in run("nm", "-D", "--defined-only", library, check=True).stdout.splitlines())
        self.start, self.library = int(start.split("-")[0], 16), Path(library)
        self.exports = {name.split("@")[0]: self.start + int(at, 16) for at, _, name in symbols}
        self.memory = os.open(f"/proc/{pid}/mem", os.O_RDWR)
        self.records, self.names = {}, {}
        self.read_table("Struct", "TypeName", "FieldName")
        self.read_table("Type", "TypeName")
        self.read_table("IntConstant", "Name")
        self.read_table("LongConstant", "Name")

    def __exit__(self, *_):
        os.close(self.memory)

    def word(self, address):
        return struct.unpack("Q", os.pread(self.memory, 8, address))[0]

    def exported(self, name):
        return self.word(self.exports[f"gHotSpotVM{name}"])

    def read_table(self, table, *parts):
        record, offsets = self.exported(f"{table}s"), [self.exported(f"{table}Entry{part}Offset") for part in parts]
        while self.word(record + offsets[0]):
            texts = (os.pread(self.memory, 128, self.word(record + at)).split(b"\0")[0].decode() for at in offsets)
            name = "::".join(texts)
            self.records[name] = record
            self.names.setdefault(name, []).append(record + offsets[-1])
            record += self.exported(f"{table}EntryArrayStride")

    @contextlib.contextmanager
    def without(self, *entries):
        """Meanwhile each of these names lacks a letter."""
        pointers = {slot: self.word(slot) for entry in entries for slot in self.names[entry]}
        for slot, text in pointers.items():
            os.pwrite(self.memory, struct.pack("Q", text + 1), slot)
        try:
            yield
        finally:
            for slot, text in pointers.items():
                os.pwrite(self.memory, struct.pack("Q", text), slot)

    def rename_export(self, name):
        """The names of exports come first in the library, where an offset in the file is one in memory too."""
        os.pwrite(self.memory, b"X", self.start + self.library.read_bytes().index(f"{name}\0".encode()))

    def set_int(self, static_field, value):
        address = self.word(self.records[static_field] + self.exported("StructEntryAddressOffset"))
        os.pwrite(self.memory, struct.pack("i", value), address)
