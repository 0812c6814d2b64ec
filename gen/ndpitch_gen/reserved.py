"""Words that a file may not use as names, because C, C++ or CUDA gives them a meaning."""

# The keywords that name a type by themselves, and so may be a `c_type`.
_TYPES = "bool char char8_t char16_t char32_t double float int long short signed unsigned wchar_t"
TYPE_WORDS = frozenset(_TYPES.split())

_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor break case catch class co_await
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do dynamic_cast else enum explicit export extern false for friend goto
    if inline mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires restrict return sizeof static static_assert
    static_cast struct switch template this thread_local throw true try typedef typeid typename
    typeof typeof_unqual union using virtual void volatile while xor xor_eq"""

# Macros of the compilers and of the standard headers, and what every kernel has.
_PREDEFINED = """EOF NULL errno linux stderr stdin stdout unix
    blockDim blockIdx gridDim threadIdx warpSize"""

WORDS = TYPE_WORDS | frozenset([*_KEYWORDS.split(), *_PREDEFINED.split()])

# The C library's functions whose names end as a generated one does.
FUNCTIONS = frozenset(["aligned_alloc"])
