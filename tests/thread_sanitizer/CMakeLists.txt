add_library(thread_sanitizer OBJECT c11_threads.cc defaults.cc)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=thread")
  target_link_libraries(hindsight PRIVATE thread_sanitizer)
endif()
