hindsight_library(stats base Eigen3::Eigen)
