"""One module for each family of commands. `cli.catalogue` lists them."""
