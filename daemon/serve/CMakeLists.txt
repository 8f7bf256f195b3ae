hindsight_library(serve decode engine http kafka registry report store)
