"""Tools that build, check and publish the book. The Makefile runs them."""
