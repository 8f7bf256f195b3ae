hindsight_test(serve_test base)
