# AddressSanitizer and UndefinedBehaviorSanitizer for the C code of every target that follows.

add_library(sanitizer_settings OBJECT tests/sanitizers.c)
link_libraries($<BUILD_INTERFACE:sanitizer_settings>)

set(sanitize -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
if(ICESTREAM_FUZZ)
  list(APPEND sanitize -fsanitize=fuzzer-no-link)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${sanitize};-O1;-g1;-fno-omit-frame-pointer>")
add_link_options(${sanitize})
