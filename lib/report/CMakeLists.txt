hindsight_library(report analysis drift maturity prometheus-cpp::core ${CSV_LIBRARY})
