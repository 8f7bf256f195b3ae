hindsight_test(decode_test decode)
