"""Tables of one token a row, as spreadsheets save them."""
