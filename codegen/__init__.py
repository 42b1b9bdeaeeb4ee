"""Turns the definitions in src/protocol/definitions into C++ structs and codecs."""
