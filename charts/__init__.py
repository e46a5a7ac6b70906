"""Chart forms, their renderers and the product's figures. Private: programs use recaudit.api."""
