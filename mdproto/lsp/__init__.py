"""The judge as a language server."""
