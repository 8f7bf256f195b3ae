hindsight_library(report maturity prometheus-cpp::core)
