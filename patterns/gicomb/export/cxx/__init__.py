"""Writes checks and rewrites as short C++ on the API of LLVM, for llvm-tblgen to build."""
