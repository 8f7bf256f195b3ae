hindsight_library(report drift maturity prometheus-cpp::core ${CSV_LIBRARY})
