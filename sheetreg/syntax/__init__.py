"""The formula language: addresses, the lexer, a Pratt parser, the tree and its printer."""
