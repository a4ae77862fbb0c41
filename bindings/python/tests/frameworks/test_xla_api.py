"""The extension's declarations of XLA's interface, against those of the installed jaxlib."""

import shutil
import subprocess
from pathlib import Path

import jaxlib
import pytest

from samples import ROOT

# Our name and XLA's, for each structure and then for its fields.
STRUCTURES = {
    "Extension Extension_Base": "type next",
    "Version Api_Version": "major_version minor_version",
    "Metadata Metadata": "version=api_version traits",
    "MetadataExtension Metadata_Extension": "metadata",
    "NewError Error_Create_Args": "message code=errc",
    "StreamQuery Stream_Get_Args": "context=ctx stream",
    "Api Api": "create_error=XLA_FFI_Error_Create get_stream=XLA_FFI_Stream_Get",
    "Buffer Buffer": "dtype data rank sizes=dims",
    "Buffers Args": "count=size buffers=args",
    "Buffers Rets": "count=size buffers=rets",
    "Text ByteSpan": "data=ptr size=len",
    "Scalar Scalar": "dtype value",
    "Attributes Attrs": "count=size kinds=types names values=attrs",
    "CallFrame CallFrame": "api context=ctx arguments=args results=rets attributes=attrs",
}
TYPES = ["s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64", "f16", "f32", "f64", "bf16"]
CONSTANTS = {
    "major_version": "API_MAJOR",
    "extension_metadata": "Extension_Metadata",
    "command_buffer_compatible": "HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE",
    "error_cancelled": "Error_Code_CANCELLED",
    "error_invalid_argument": "Error_Code_INVALID_ARGUMENT",
    "attribute_scalar": "AttrType_SCALAR",
    "attribute_string": "AttrType_STRING",
    "DataType::e4m3": "DataType_F8E4M3FN",
    "DataType::ue8m0": "DataType_F8E8M0FNU",
    **{f"DataType::{one}": f"DataType_F8{one.upper()}" for one in ("e5m2", "e4m3fnuz", "e5m2fnuz")},
    **{f"DataType::{one}": f"DataType_{one.upper()}" for one in TYPES},
}


def facts():
    for ours, theirs in CONSTANTS.items():
        yield f"int({ours}) == XLA_FFI_{theirs}"
    for names, fields in STRUCTURES.items():
        ours, theirs = names.split()
        for field in (one.split("=") for one in fields.split()):
            yield f"offsetof({ours}, {field[0]}) == offsetof(XLA_FFI_{theirs}, {field[-1]})"
            yield f"sizeof({ours}::{field[0]}) == sizeof(XLA_FFI_{theirs}::{field[-1]})"


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
def test_every_field_and_constant_agrees():
    lines = [
        "#include <xla/ffi/api/c_api.h>",
        '#include "xla_api.hpp"',
        "using namespace warpsmith::python::xla;",
        *(f"static_assert({fact});" for fact in facts()),
    ]
    folders = ["-isystem", Path(jaxlib.__path__[0], "include"), "-I", ROOT / "bindings/python/src"]
    command = ["c++", "-std=c++20", "-fsyntax-only", *folders, "-x", "c++", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)
