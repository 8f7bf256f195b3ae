hindsight_test(report_test report)
