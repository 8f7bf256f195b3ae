# Writes OUTPUT, a source file that holds the page as one document, and the API's schemas.
# Each `/* include NAME */` in index.html gives way to that file.
file(READ ${CMAKE_CURRENT_LIST_DIR}/index.html page)
string(REGEX MATCHALL "/\\* include [^ ]+ \\*/" directives "${page}")
foreach(directive ${directives})
  string(REGEX REPLACE "/\\* include ([^ ]+) \\*/" "\\1" name "${directive}")
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} content)
  string(REPLACE "${directive}" "${content}" page "${page}")
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/../schemas.json schemas)
file(WRITE ${OUTPUT} "#include \"lib/report/embedded.h\"
const std::string_view hindsight::kPageHtml = R\"embedded(${page})embedded\";
const std::string_view hindsight::kSchemasJson = R\"embedded(${schemas})embedded\";
")
