"""The evidence report: a record of paired tests that can be filed. Here a test is a pair of answers."""
