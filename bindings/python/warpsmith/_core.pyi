import enum
from collections.abc import Callable
from typing import Any, TypeAlias, TypedDict

from ._call import Formula, New, Scalar, Tensor
from ._errors import Diagnostic
from ._plain import Config, Pointer
from ._variables import Place

version: str
xla_cpu_handler: object
xla_cuda_handler: object

class DeviceKind(enum.Enum):
    cpu = 0
    cuda = 1
    hip = 2

class Module:
    """Parsed PTX or AMDGCN."""

    @property
    def name(self) -> str: ...
    @property
    def kernels(self) -> list[str]: ...
    @property
    def instructions(self) -> list[str]:
        """Each one's opcode and modifiers, such as "ld.global.f32". Macros are not expanded."""

class Registered(TypedDict):
    key: str
    owner: object
    """The key is valid while this lives."""
    modules: list[tuple[bytes, str]]
    """The text and the name of each."""

class Loaded(Registered):
    bundle: bytes
    name: str
    signature: str
    tensors: list[tuple[str, str, str, tuple[Formula, ...]]]
    variants: list[tuple[str, list[tuple[str, str, str, tuple[Formula, ...]]], Formula]]
    """The name, the tensors and the condition of each."""
    scalars: list[str]

DescribedTensor: TypeAlias = tuple[str, str, dict[str, str], tuple[Formula, ...], bool, str]

class Described(TypedDict):
    name: str
    summary: str
    tensors: list[DescribedTensor]
    scalars: list[tuple[str, str]]
    """Each one's name, and the source of its default if it has one."""
    options: list[tuple[str, list[DescribedTensor], bool, list[str]]]
    """Each one's name, its tensors, whether it has scalars, and the tensors that it omits."""

def run_command_line(words: list[bytes], package: bytes, /) -> int: ...
def library() -> list[Described]: ...
def launch(
    key: str,
    tensors: tuple[object, ...],
    written: int,
    fresh: int,
    scalars: tuple[Scalar, ...],
    stream: int | None,
    new_workspace: Callable[[Tensor, int], Tensor],
) -> None: ...
def launch_and_hold(
    key: str,
    tensors: tuple[object, ...],
    written: int,
    fresh: int,
    scalars: tuple[Scalar, ...],
    stream: int | None,
    new_workspace: Callable[[Tensor, int], Tensor],
) -> None: ...
def serve_torch(torch: object, new_workspace: Callable[[Tensor, int], Tensor], /) -> None: ...
def launch_if_plain(
    key: str, tensors: tuple[object, ...], written: int, fresh: int, scalars: tuple[Scalar, ...], /
) -> bool: ...
def replay(function: Callable[..., Any], arguments: tuple[Any, ...], /) -> Any:
    """Returns NotImplemented, having done nothing, if the function itself must run."""

def describe(tensor: object) -> tuple[tuple[int, ...], str]: ...
def takes_workspace(key: str, /) -> bool: ...
def workspace_bytes(
    key: str, tensors: tuple[New, ...], scalars: tuple[Scalar, ...], kind: DeviceKind, index: int
) -> int: ...
def use_tuning(path: bytes | None) -> None: ...
def close_all() -> None: ...
def load(
    source: bytes, name: str, signature: bytes | None, signature_name: str, entry: str
) -> Loaded: ...
def register_module(source: bytes, name: str, /) -> Registered: ...
def load_on_device(place: Place, stream: int, /) -> list[str]: ...
def require_function(place: Place, name: str, /) -> None: ...
def launch_plain(
    place: Place,
    name: str,
    config: Config,
    parameters: tuple[Pointer | bytes | Scalar, ...],
    indirect: tuple[Pointer, ...],
    stream: int | None,
    holds_tensors: bool,
) -> None: ...
def variable_size(place: Place, name: str, stream: int, /) -> int: ...
def read_variable(place: Place, name: str, stream: int, /) -> bytearray: ...
def write_variable(place: Place, name: str, stream: int, data: bytes, offset: int, /) -> None: ...
def owner_of(key: str, /) -> object: ...
def has_variables(key: str, /) -> bool: ...
def keep_for_good(key: str, /) -> None: ...
def parse(text: bytes, name: str, /) -> Module: ...
def emit(module: Module, is_canonical: bool, /) -> bytes: ...
def lift(
    text: bytes,
    name: str,
    target: str,
    with_main: bool,
    symbols: dict[str, int],
    include_folders: list[str],
    /,
) -> bytes: ...
def inspect(
    source: bytes,
    name: str,
    target: str,
    ptxas: bytes,
    threads: int | None,
    shared_bytes: int | None,
    with_code: bool,
) -> tuple[str, str]: ...
def check(
    text: bytes, name: str, target: str, allow: list[str], deny: list[str], /
) -> list[Diagnostic]: ...
def set_finding_rules(allow: list[str], deny: list[str], /) -> None: ...
def to_sarif(findings: list[Diagnostic], /) -> str: ...
