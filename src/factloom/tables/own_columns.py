"""The columns that every stored table has. The last three are NULL unless the row was extracted from text."""

ROW_ID, SOURCE, LINE, CONFIDENCE, START, END = "row_id", "source", "line", "confidence", "starts", "ends"
OWN_TYPES = {ROW_ID: "BIGINT", SOURCE: "BIGINT", LINE: "BIGINT", CONFIDENCE: "DOUBLE", START: "BIGINT", END: "BIGINT"}
