hindsight_library(serve decode engine host http kafka registry report store)
