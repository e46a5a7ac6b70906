"""The reasons that models give: how alike they are, and which words go to whom."""
