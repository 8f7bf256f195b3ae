hindsight_test(sketch_test sketch)
