# Instruments all code for Clang's libFuzzer, and makes every fault that a sanitizer sees fatal.

set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O1 -gline-tables-only)
add_link_options(${sanitizers})
add_compile_definitions(_GLIBCXX_ASSERTIONS)
