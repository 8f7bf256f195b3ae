hindsight_library(report maturity prometheus-cpp::core ${CSV_LIBRARY})
