"""The matched comparison: does a number differ between two groups, all else equal?"""
