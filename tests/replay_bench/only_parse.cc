// The floor under replay: reads JSON Lines files, parses each line with simdjson and does no more.
#include <simdjson.h>

#include <iostream>
#include <span>

int main(int argc, char** argv) {
  simdjson::dom::parser parser;
  size_t documents = 0;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    simdjson::dom::document_stream stream;
    if (parser.load_many(path).get(stream) != simdjson::SUCCESS) return 1;
    for (const auto document : stream) documents += document.is_object() ? 1 : 0;
  }
  std::cout << documents << '\n';
  return 0;
}
