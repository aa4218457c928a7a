"""The `Rules` value, and one module for each rule."""
