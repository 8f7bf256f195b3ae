#pragma once

#include "lib/report/writers/json_writer.h"

namespace hindsight {

// The members of the API's OpenAPI description, from the table of routes.
void WriteOpenApi(JsonWriter& json);

}  // namespace hindsight
