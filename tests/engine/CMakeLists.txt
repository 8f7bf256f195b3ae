hindsight_test(engine_test engine)
