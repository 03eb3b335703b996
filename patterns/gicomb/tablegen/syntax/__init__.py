"""From text to statements: tokens, the preprocessor, the statement index and the grammar."""
