"""The kinds of suite, one to a folder. The modules at this level are shared by all of them."""
